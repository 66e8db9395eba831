# Model-labelled from Karpenter's source. In a scenario, each action that is not under not_called or unsure is called.
v1.14.1:
  actions: ['arc-zonal-shift:GetManagedResource', 'ec2:CreateFleet', 'ec2:CreateLaunchTemplate', 'ec2:CreateTags', 'ec2:DeleteLaunchTemplate',
    'ec2:DescribeCapacityReservations', 'ec2:DescribeImages', 'ec2:DescribeInstanceStatus', 'ec2:DescribeInstanceTypeOfferings',
    'ec2:DescribeInstanceTypes', 'ec2:DescribeInstances', 'ec2:DescribeLaunchTemplates', 'ec2:DescribePlacementGroups',
    'ec2:DescribeSecurityGroups', 'ec2:DescribeSpotPriceHistory', 'ec2:DescribeSubnets', 'ec2:RunInstances', 'ec2:TerminateInstances',
    'eks:DescribeCluster', 'iam:AddRoleToInstanceProfile', 'iam:CreateInstanceProfile', 'iam:DeleteInstanceProfile', 'iam:GetInstanceProfile',
    'iam:ListInstanceProfiles', 'iam:RemoveRoleFromInstanceProfile', 'pricing:GetProducts', 'sqs:DeleteMessage', 'sqs:GetQueueUrl',
    'sqs:ReceiveMessage', 'ssm:GetParameter']
  scenarios:
    upgrade-pr:
      flags: {cluster-name: c}
      values:
        settings: {clusterName: c}
      resources:
      - &id001
        apiVersion: karpenter.k8s.aws/v1
        kind: EC2NodeClass
        metadata: {name: default}
        spec:
          role: KarpenterNodeRole-c
          amiSelectorTerms:
          - {alias: al2023@latest}
          subnetSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          securityGroupSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
      - &id002
        apiVersion: karpenter.sh/v1
        kind: NodePool
        metadata: {name: default}
        spec:
          template:
            spec:
              nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
              requirements:
              - key: karpenter.sh/capacity-type
                operator: In
                values: [reserved, on-demand]
      implied: &id003 ['ec2:CreateTags', 'ec2:RunInstances', 'iam:PassRole', 'iam:TagInstanceProfile']
      not_called: ['arc-zonal-shift:GetManagedResource', 'ec2:DescribeCapacityReservations', 'ec2:DescribePlacementGroups',
        'sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage']
    interruption-queue:
      flags: {cluster-name: c, interruption-queue: c}
      values:
        settings: {clusterName: c, interruptionQueue: c}
      resources:
      - *id001
      - *id002
      implied: *id003
      not_called: ['arc-zonal-shift:GetManagedResource', 'ec2:DescribeCapacityReservations', 'ec2:DescribePlacementGroups']
    isolated-vpc:
      flags: {cluster-name: c, isolated-vpc: true}
      values:
        settings: {clusterName: c, isolatedVPC: true}
      resources:
      - *id001
      - *id002
      implied: *id003
      not_called: ['arc-zonal-shift:GetManagedResource', 'ec2:DescribeCapacityReservations', 'ec2:DescribePlacementGroups',
        'iam:ListInstanceProfiles', 'pricing:GetProducts', 'sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage']
      unsure: ['iam:RemoveRoleFromInstanceProfile']
    instance-profile:
      flags: {cluster-name: c}
      values:
        settings: {clusterName: c}
      resources:
      - apiVersion: karpenter.k8s.aws/v1
        kind: EC2NodeClass
        metadata: {name: default}
        spec:
          amiSelectorTerms:
          - {alias: al2023@latest}
          subnetSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          securityGroupSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          instanceProfile: my-profile
      - *id002
      implied: &id005 ['ec2:CreateTags', 'ec2:RunInstances', 'iam:PassRole']
      not_called: ['arc-zonal-shift:GetManagedResource', 'ec2:DescribeCapacityReservations', 'ec2:DescribePlacementGroups',
        'iam:AddRoleToInstanceProfile', 'iam:CreateInstanceProfile', 'sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage']
      unsure: ['iam:DeleteInstanceProfile', 'iam:RemoveRoleFromInstanceProfile']
    disable-dry-run:
      flags: {cluster-name: c, disable-dry-run: true}
      values:
        settings: {clusterName: c, disableDryRun: true}
      resources:
      - *id001
      - *id002
      implied: *id003
      not_called: ['arc-zonal-shift:GetManagedResource', 'ec2:DescribeCapacityReservations', 'ec2:DescribePlacementGroups',
        'ec2:RunInstances', 'sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage']
    capacity-reservations:
      flags: {cluster-name: c}
      values:
        settings: {clusterName: c}
      resources:
      - &id004
        apiVersion: karpenter.k8s.aws/v1
        kind: EC2NodeClass
        metadata: {name: default}
        spec:
          role: KarpenterNodeRole-c
          amiSelectorTerms:
          - {alias: al2023@latest}
          subnetSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          securityGroupSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          capacityReservationSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
      - *id002
      implied: *id003
      not_called: ['arc-zonal-shift:GetManagedResource', 'ec2:DescribePlacementGroups', 'sqs:DeleteMessage', 'sqs:GetQueueUrl',
        'sqs:ReceiveMessage']
    capacity-reservations-gate-off:
      flags: {cluster-name: c, feature-gates: ReservedCapacity=false}
      values:
        settings:
          clusterName: c
          featureGates: {reservedCapacity: false}
      resources:
      - *id004
      - *id002
      implied: *id003
      not_called: ['arc-zonal-shift:GetManagedResource', 'ec2:DescribeCapacityReservations', 'ec2:DescribePlacementGroups',
        'sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage']
    placement-group:
      flags: {cluster-name: c}
      values:
        settings: {clusterName: c}
      resources:
      - apiVersion: karpenter.k8s.aws/v1
        kind: EC2NodeClass
        metadata: {name: default}
        spec:
          role: KarpenterNodeRole-c
          amiSelectorTerms:
          - {alias: al2023@latest}
          subnetSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          securityGroupSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          placementGroupSelector: {name: pg}
      - *id002
      implied: *id003
      not_called: ['arc-zonal-shift:GetManagedResource', 'ec2:DescribeCapacityReservations', 'sqs:DeleteMessage', 'sqs:GetQueueUrl',
        'sqs:ReceiveMessage']
    cluster-endpoint:
      flags: {cluster-name: c, cluster-endpoint: 'https://api.c.example.invalid'}
      values:
        settings: {clusterName: c, clusterEndpoint: 'https://api.c.example.invalid'}
      resources:
      - *id001
      - *id002
      implied: *id003
      not_called: ['arc-zonal-shift:GetManagedResource', 'ec2:DescribeCapacityReservations', 'ec2:DescribePlacementGroups',
        'sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage']
    minimal:
      flags: {cluster-name: c, cluster-endpoint: 'https://api.c.example.invalid', isolated-vpc: true}
      values:
        settings: {clusterName: c, clusterEndpoint: 'https://api.c.example.invalid', isolatedVPC: true}
      resources:
      - &id006
        apiVersion: karpenter.k8s.aws/v1
        kind: EC2NodeClass
        metadata: {name: default}
        spec:
          amiSelectorTerms:
          - {id: ami-0123456789abcdef0}
          subnetSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          securityGroupSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          instanceProfile: my-profile
          amiFamily: Bottlerocket
      - *id002
      implied: *id005
      not_called: ['arc-zonal-shift:GetManagedResource', 'ec2:DescribeCapacityReservations', 'ec2:DescribePlacementGroups',
        'eks:DescribeCluster', 'iam:AddRoleToInstanceProfile', 'iam:CreateInstanceProfile', 'iam:DeleteInstanceProfile',
        'iam:GetInstanceProfile', 'iam:ListInstanceProfiles', 'iam:RemoveRoleFromInstanceProfile', 'pricing:GetProducts',
        'sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage', 'ssm:GetParameter']
    minimal-eks-control-plane:
      flags: {cluster-name: c, cluster-endpoint: 'https://api.c.example.invalid', isolated-vpc: true, eks-control-plane: true}
      values:
        settings: {clusterName: c, clusterEndpoint: 'https://api.c.example.invalid', isolatedVPC: true, eksControlPlane: true}
      resources:
      - *id006
      - *id002
      implied: *id005
      not_called: ['arc-zonal-shift:GetManagedResource', 'ec2:DescribeCapacityReservations', 'ec2:DescribePlacementGroups',
        'iam:AddRoleToInstanceProfile', 'iam:CreateInstanceProfile', 'iam:DeleteInstanceProfile', 'iam:GetInstanceProfile',
        'iam:ListInstanceProfiles', 'iam:RemoveRoleFromInstanceProfile', 'pricing:GetProducts', 'sqs:DeleteMessage', 'sqs:GetQueueUrl',
        'sqs:ReceiveMessage', 'ssm:GetParameter']
    minimal-zonal-shift:
      flags: {cluster-name: c, cluster-endpoint: 'https://api.c.example.invalid', isolated-vpc: true, enable-zonal-shift: true}
      values:
        settings: {clusterName: c, clusterEndpoint: 'https://api.c.example.invalid', isolatedVPC: true, enableZonalShift: true}
      resources:
      - *id006
      - *id002
      implied: *id005
      not_called: ['ec2:DescribeCapacityReservations', 'ec2:DescribePlacementGroups', 'iam:AddRoleToInstanceProfile',
        'iam:CreateInstanceProfile', 'iam:DeleteInstanceProfile', 'iam:GetInstanceProfile', 'iam:ListInstanceProfiles',
        'iam:RemoveRoleFromInstanceProfile', 'pricing:GetProducts', 'sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage',
        'ssm:GetParameter']
    minimal-ssm-parameter:
      flags: {cluster-name: c, cluster-endpoint: 'https://api.c.example.invalid', isolated-vpc: true}
      values:
        settings: {clusterName: c, clusterEndpoint: 'https://api.c.example.invalid', isolatedVPC: true}
      resources:
      - apiVersion: karpenter.k8s.aws/v1
        kind: EC2NodeClass
        metadata: {name: default}
        spec:
          amiSelectorTerms:
          - {ssmParameter: /my/ami}
          subnetSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          securityGroupSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          instanceProfile: my-profile
          amiFamily: Bottlerocket
      - *id002
      implied: *id005
      not_called: ['arc-zonal-shift:GetManagedResource', 'ec2:DescribeCapacityReservations', 'ec2:DescribePlacementGroups',
        'eks:DescribeCluster', 'iam:AddRoleToInstanceProfile', 'iam:CreateInstanceProfile', 'iam:DeleteInstanceProfile',
        'iam:GetInstanceProfile', 'iam:ListInstanceProfiles', 'iam:RemoveRoleFromInstanceProfile', 'pricing:GetProducts',
        'sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage']
v0.33.1:
  actions: ['ec2:CreateFleet', 'ec2:CreateLaunchTemplate', 'ec2:CreateTags', 'ec2:DeleteLaunchTemplate', 'ec2:DescribeImages',
    'ec2:DescribeInstanceTypeOfferings', 'ec2:DescribeInstanceTypes', 'ec2:DescribeInstances', 'ec2:DescribeLaunchTemplates',
    'ec2:DescribeSecurityGroups', 'ec2:DescribeSpotPriceHistory', 'ec2:DescribeSubnets', 'ec2:TerminateInstances', 'eks:DescribeCluster',
    'iam:AddRoleToInstanceProfile', 'iam:CreateInstanceProfile', 'iam:DeleteInstanceProfile', 'iam:GetInstanceProfile',
    'iam:RemoveRoleFromInstanceProfile', 'pricing:GetProducts', 'sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage',
    'ssm:GetParameter', 'sts:AssumeRole']
  scenarios:
    defaults-with-role:
      flags: {cluster-name: c}
      values:
        settings: {clusterName: c}
      resources:
      - &id008
        apiVersion: karpenter.k8s.aws/v1beta1
        kind: EC2NodeClass
        metadata: {name: default}
        spec:
          role: KarpenterNodeRole-c
          subnetSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          securityGroupSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          amiFamily: AL2
      - &id007
        apiVersion: karpenter.sh/v1beta1
        kind: NodePool
        metadata: {name: default}
        spec:
          template:
            spec:
              nodeClassRef: {apiVersion: karpenter.k8s.aws/v1beta1, kind: EC2NodeClass, name: default}
              requirements:
              - key: karpenter.sh/capacity-type
                operator: In
                values: [spot, on-demand]
      implied: *id003
      not_called: ['sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage', 'sts:AssumeRole']
    instance-profile:
      flags: {cluster-name: c}
      values:
        settings: {clusterName: c}
      resources:
      - apiVersion: karpenter.k8s.aws/v1beta1
        kind: EC2NodeClass
        metadata: {name: default}
        spec:
          subnetSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          securityGroupSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          amiFamily: AL2
          instanceProfile: my-profile
      - *id007
      implied: *id005
      not_called: ['iam:AddRoleToInstanceProfile', 'iam:CreateInstanceProfile', 'iam:DeleteInstanceProfile', 'iam:GetInstanceProfile',
        'iam:RemoveRoleFromInstanceProfile', 'sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage', 'sts:AssumeRole']
    interruption-queue:
      flags: {cluster-name: c, interruption-queue: q}
      values:
        settings: {clusterName: c, interruptionQueue: q}
      resources:
      - *id008
      - *id007
      implied: *id003
      not_called: ['sts:AssumeRole']
    isolated-vpc:
      flags: {cluster-name: c, isolated-vpc: true}
      values:
        settings: {clusterName: c, isolatedVPC: true}
      resources:
      - *id008
      - *id007
      implied: *id003
      not_called: ['ec2:DescribeSpotPriceHistory', 'pricing:GetProducts', 'sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage',
        'sts:AssumeRole']
    cluster-endpoint:
      flags: {cluster-name: c, cluster-endpoint: 'https://example.gr7.us-west-2.eks.amazonaws.com'}
      values:
        settings: {clusterName: c, clusterEndpoint: 'https://example.gr7.us-west-2.eks.amazonaws.com'}
      resources:
      - *id008
      - *id007
      implied: *id003
      not_called: ['eks:DescribeCluster', 'sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage', 'sts:AssumeRole']
    assume-role:
      flags: {cluster-name: c, assume-role-arn: 'arn:aws:iam::111122223333:role/karpenter-target'}
      values:
        settings: {clusterName: c, assumeRoleARN: 'arn:aws:iam::111122223333:role/karpenter-target'}
      resources:
      - *id008
      - *id007
      implied: *id003
      not_called: ['sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage']
    ami-by-id:
      flags: {cluster-name: c}
      values:
        settings: {clusterName: c}
      resources:
      - apiVersion: karpenter.k8s.aws/v1beta1
        kind: EC2NodeClass
        metadata: {name: default}
        spec:
          role: KarpenterNodeRole-c
          subnetSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          securityGroupSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          amiFamily: AL2
          amiSelectorTerms:
          - {id: ami-0123456789abcdef0}
      - *id007
      implied: *id003
      not_called: ['sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage', 'ssm:GetParameter', 'sts:AssumeRole']
    custom-ami-family:
      flags: {cluster-name: c}
      values:
        settings: {clusterName: c}
      resources:
      - apiVersion: karpenter.k8s.aws/v1beta1
        kind: EC2NodeClass
        metadata: {name: default}
        spec:
          role: KarpenterNodeRole-c
          subnetSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          securityGroupSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          amiFamily: Custom
          amiSelectorTerms:
          - {name: my-ami-*}
      - *id007
      implied: *id003
      not_called: ['sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage', 'ssm:GetParameter', 'sts:AssumeRole']
    drift-off:
      flags: {cluster-name: c, feature-gates: Drift=false}
      values:
        settings:
          clusterName: c
          featureGates: {drift: false}
      resources:
      - *id008
      - *id007
      implied: *id003
      not_called: ['sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage', 'sts:AssumeRole']
    smallest:
      flags: {cluster-name: c, isolated-vpc: true, cluster-endpoint: 'https://example.gr7.us-west-2.eks.amazonaws.com'}
      values:
        settings: {clusterName: c, isolatedVPC: true, clusterEndpoint: 'https://example.gr7.us-west-2.eks.amazonaws.com'}
      resources:
      - apiVersion: karpenter.k8s.aws/v1beta1
        kind: EC2NodeClass
        metadata: {name: default}
        spec:
          subnetSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          securityGroupSelectorTerms:
          - tags: {karpenter.sh/discovery: c}
          amiFamily: AL2
          instanceProfile: my-profile
          amiSelectorTerms:
          - {id: ami-0123456789abcdef0}
      - *id007
      implied: *id005
      not_called: ['ec2:DescribeSpotPriceHistory', 'eks:DescribeCluster', 'iam:AddRoleToInstanceProfile', 'iam:CreateInstanceProfile',
        'iam:DeleteInstanceProfile', 'iam:GetInstanceProfile', 'iam:RemoveRoleFromInstanceProfile', 'pricing:GetProducts',
        'sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage', 'ssm:GetParameter', 'sts:AssumeRole']
    crossplane:
      flags: {cluster-name: c}
      values:
        serviceAccount:
          annotations: {eks.amazonaws.com/role-arn: 'arn:aws:iam::111122223333:role/example-karpenter'}
        settings: {clusterName: c, interruptionQueueName: example-karpenter}
      resources:
      - apiVersion: karpenter.k8s.aws/v1beta1
        kind: EC2NodeClass
        metadata: {name: default}
        spec:
          amiFamily: AL2
          instanceProfile: example-profile
          subnetSelectorTerms:
          - tags: {networks.aws.platform.upbound.io/network-id: example}
          securityGroupSelectorTerms:
          - tags: {eks.aws.platform.upbound.io/discovery: example}
          tags: {KarpenterNodePoolName: default, NodeType: default, intent: apps, karpenter.sh/discovery: example}
      - apiVersion: karpenter.sh/v1beta1
        kind: NodePool
        metadata: {name: default}
        spec:
          disruption: {consolidationPolicy: WhenUnderutilized, expireAfter: 168h}
          limits: {cpu: 1000, memory: 500Gi}
          template:
            metadata:
              labels: {intent: apps}
            spec:
              nodeClassRef: {apiVersion: karpenter.k8s.aws/v1beta1, kind: EC2NodeClass, name: default}
              requirements:
              - key: karpenter.k8s.aws/instance-category
                operator: In
                values: [c, m, r, i, d]
              - key: karpenter.k8s.aws/instance-cpu
                operator: In
                values: ['4', '8', '16', '32', '48', '64']
              - key: karpenter.sh/capacity-type
                operator: In
                values: [spot, on-demand]
              - key: kubernetes.io/arch
                operator: In
                values: [amd64, arm64]
      implied: *id005
      not_called: ['iam:AddRoleToInstanceProfile', 'iam:CreateInstanceProfile', 'iam:DeleteInstanceProfile', 'iam:GetInstanceProfile',
        'iam:RemoveRoleFromInstanceProfile', 'sqs:DeleteMessage', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage', 'sts:AssumeRole']
