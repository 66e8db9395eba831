# The IAM actions that each program calls, model-labelled from the source that its main package reaches.
# sts:GetCallerIdentity is left out, because it needs no permission.

aws-node-termination-handler: # SDK v1, the standard flag package, polling goroutines
  repo: https://github.com/aws/aws-node-termination-handler
  tag: v1.25.6
  main: cmd
  called:
    autoscaling: [CompleteLifecycleAction, DescribeLifecycleHooks, RecordLifecycleActionHeartbeat]
    ec2: [DescribeInstances]
    sqs: [DeleteMessage, ReceiveMessage]

aws-ebs-csi-driver: # SDK v2, pflag, gRPC handlers, generic batchers
  repo: https://github.com/kubernetes-sigs/aws-ebs-csi-driver
  tag: v1.64.0
  main: cmd
  called:
    ec2:
      [AttachVolume, CopyVolumes, CreateSnapshot, CreateTags, CreateVolume, DeleteSnapshot, DeleteTags, DeleteVolume,
       DescribeAvailabilityZones, DescribeInstanceTypes, DescribeInstances, DescribeSnapshots, DescribeVolumeStatus,
       DescribeVolumes, DescribeVolumesModifications, DetachVolume, EnableFastSnapshotRestores, LockSnapshot,
       ModifyVolume]
    sagemaker: [AttachClusterNodeVolume, DetachClusterNodeVolume]

external-dns: # SDK v2 among many other providers, kingpin, maps of constructors
  repo: https://github.com/kubernetes-sigs/external-dns
  tag: v0.22.0
  main: .
  called:
    dynamodb: [DescribeTable, PartiQLDelete, PartiQLInsert, PartiQLUpdate, Scan]
    route53: [ChangeResourceRecordSets, ListHostedZones, ListResourceRecordSets, ListTagsForResources]
    servicediscovery:
      [CreateService, DeleteService, DeregisterInstance, DiscoverInstances, ListNamespaces, ListServices,
       RegisterInstance, UpdateService]
    sts: [AssumeRole]

chamber: # SDK v2, a cobra command line, stores chosen by a switch
  repo: https://github.com/segmentio/chamber
  tag: v3.1.4
  main: .
  called:
    s3: [DeleteObject, GetObject, ListBucket, PutObject]
    secretsmanager: [CreateSecret, DescribeSecret, GetSecretValue, ListSecretVersionIds, PutSecretValue]
    ssm:
      [AddTagsToResource, DeleteParameter, DescribeParameters, GetParameterHistory, GetParameters,
       GetParametersByPath, ListTagsForResource, PutParameter, RemoveTagsFromResource]
