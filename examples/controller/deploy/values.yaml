settings:
  clusterName: production
  notifyTopic: arn:aws:sns:eu-west-1:111122223333:snapshots
