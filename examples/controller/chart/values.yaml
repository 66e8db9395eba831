image: example.com/snapshotter:0.1.0
serviceAccountName: snapshotter

settings:
  # The EKS cluster that owns the snapshots.
  clusterName: ""
  # The ARN of an SNS topic to tell of each snapshot.
  notifyTopic: ""
  # The age at which a snapshot expires.
  retention: 720h
  # Move expired snapshots to the archive tier instead of deleting them.
  archive: false
