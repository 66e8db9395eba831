replicas: 1
logLevel: info
controller:
  env: []
  envFrom: []
  extraArgs: {}
settings:
  clusterName: ""
  queue: ""
  isolated: false
  interval: 1m
  workers: 2
  groups: []
  featureGates:
    reserved: true
    repair: false
