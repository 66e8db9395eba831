name: cluster-autoscaler
repo: https://github.com/kubernetes/autoscaler
modules: [k8s.io/autoscaler/cluster-autoscaler]
directory: cluster-autoscaler
main: [cluster-autoscaler]
tag_prefix: cluster-autoscaler-

# Upstream's own tag for a build that holds the AWS provider and no other cloud's.
build_tags: [aws]
defaults:
  cloud-provider: aws

# After 1.36 the loop that calls the provider is a module of its own.
follow:
  sigs.k8s.io/cluster-autoscaler: https://github.com/kubernetes-sigs/cluster-autoscaler

chart: [cluster-autoscaler/charts/cluster-autoscaler, charts/cluster-autoscaler]
