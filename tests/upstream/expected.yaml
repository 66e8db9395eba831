# Model-labelled from each program's source. `core` stands for any controller of Karpenter's core module.
v1.14.1:
  actions:
    arc-zonal-shift:GetManagedResource:
      sites: ['pkg/operator/operator.go:377', 'pkg/providers/arczonalshift/arczonalshift.go:66']
      roots: {startup: crash, pkg/controllers/arczonalshift.Controller: retries, pkg/controllers/nodeclass.Controller: tolerated, core: tolerated, pkg/controllers/nodeclaim/garbagecollection.Controller: tolerated,
        pkg/controllers/nodeclaim/tagging.Controller: tolerated, pkg/controllers/capacityreservation/capacitytype.Controller: tolerated, pkg/controllers/metrics.Controller: tolerated}
    ec2:CreateFleet:
      sites: ['pkg/batcher/createfleet.go:61', 'pkg/controllers/nodeclass/validation.go:278']
      roots: {pkg/controllers/nodeclass.Controller: not-ready, core: retries}
    ec2:CreateLaunchTemplate:
      sites: ['pkg/providers/launchtemplate/launchtemplate.go:291']
      roots: {pkg/controllers/nodeclass.Controller: not-ready, core: retries}
    ec2:CreateTags:
      sites: ['pkg/providers/instance/instance.go:308']
      roots: {pkg/controllers/nodeclaim/tagging.Controller: retries}
    ec2:DeleteLaunchTemplate:
      sites: ['pkg/providers/launchtemplate/launchtemplate.go:482', 'pkg/providers/launchtemplate/launchtemplate.go:525']
      roots: {startup: tolerated, pkg/controllers/nodeclass.Controller: retries}
    ec2:DescribeCapacityReservations:
      sites: ['pkg/providers/capacityreservation/provider.go:81']
      roots: {pkg/controllers/nodeclass.Controller: not-ready, pkg/controllers/capacityreservation/expiration.Controller: retries}
    ec2:DescribeImages:
      sites: ['pkg/providers/amifamily/ami.go:186']
      roots: {pkg/controllers/nodeclass.Controller: not-ready, pkg/controllers/providers/ssm/invalidation.Controller: retries}
    ec2:DescribeInstanceStatus:
      sites: ['pkg/providers/instancestatus/instancestatus.go:99']
      roots: {pkg/controllers/interruption.InstanceStatusController: stops}
    ec2:DescribeInstanceTypeOfferings:
      sites: ['pkg/providers/instancetype/instancetype.go:314']
      roots: {startup: crash, pkg/controllers/providers/instancetype.Controller: retries}
    ec2:DescribeInstanceTypes:
      sites: ['pkg/operator/operator.go:291', 'pkg/providers/instancetype/instancetype.go:268']
      roots: {startup: crash, pkg/controllers/providers/instancetype.Controller: retries}
    ec2:DescribeInstances:
      sites: ['pkg/batcher/describeinstances.go:72', 'pkg/batcher/describeinstances.go:111', 'pkg/providers/instance/instance.go:222']
      roots: {core: retries, pkg/controllers/nodeclaim/garbagecollection.Controller: retries, pkg/controllers/nodeclaim/tagging.Controller: retries, pkg/controllers/capacityreservation/capacitytype.Controller: retries}
    ec2:DescribeLaunchTemplates:
      sites: ['pkg/providers/launchtemplate/launchtemplate.go:254', 'pkg/providers/launchtemplate/launchtemplate.go:448', 'pkg/providers/launchtemplate/launchtemplate.go:497']
      roots: {startup: tolerated, pkg/controllers/nodeclass.Controller: not-ready, core: retries}
    ec2:DescribePlacementGroups:
      sites: ['pkg/providers/placementgroup/provider.go:80']
      roots: {pkg/controllers/nodeclass.Controller: not-ready, core: tolerated, pkg/controllers/nodeclaim/garbagecollection.Controller: tolerated, pkg/controllers/capacityreservation/capacitytype.Controller: tolerated,
        pkg/controllers/metrics.Controller: tolerated}
    ec2:DescribeSecurityGroups:
      sites: ['pkg/providers/securitygroup/securitygroup.go:83']
      roots: {pkg/controllers/nodeclass.Controller: not-ready}
    ec2:DescribeSpotPriceHistory:
      sites: ['pkg/providers/pricing/pricing.go:405']
      roots: {pkg/controllers/providers/pricing.Controller: retries}
    ec2:DescribeSubnets:
      sites: ['pkg/providers/subnet/subnet.go:97']
      roots: {pkg/controllers/nodeclass.Controller: not-ready}
    ec2:RunInstances:
      sites: ['pkg/controllers/nodeclass/validation.go:309']
      roots: {pkg/controllers/nodeclass.Controller: not-ready}
    ec2:TerminateInstances:
      sites: ['pkg/batcher/terminateinstances.go:71', 'pkg/batcher/terminateinstances.go:111']
      roots: {core: retries, pkg/controllers/nodeclaim/garbagecollection.Controller: retries}
    eks:DescribeCluster:
      sites: ['pkg/operator/operator.go:306', 'pkg/operator/operator.go:374', 'pkg/providers/launchtemplate/launchtemplate.go:541', 'pkg/providers/version/version.go:132']
      roots: {startup: crash, pkg/controllers/providers/version.Controller: retries, pkg/controllers/nodeclass.Controller: not-ready}
    iam:AddRoleToInstanceProfile:
      sites: ['pkg/providers/instanceprofile/instanceprofile.go:171']
      roots: {pkg/controllers/nodeclass.Controller: not-ready}
    iam:CreateInstanceProfile:
      sites: ['pkg/providers/instanceprofile/instanceprofile.go:122']
      roots: {pkg/controllers/nodeclass.Controller: not-ready}
    iam:DeleteInstanceProfile:
      sites: ['pkg/providers/instanceprofile/instanceprofile.go:206']
      roots: {pkg/controllers/nodeclass.Controller: retries, pkg/controllers/nodeclass/garbagecollection.Controller: retries}
    iam:GetInstanceProfile:
      sites: ['pkg/providers/instanceprofile/instanceprofile.go:85', 'pkg/providers/instanceprofile/instanceprofile.go:190']
      roots: {pkg/controllers/nodeclass.Controller: not-ready, pkg/controllers/nodeclass/garbagecollection.Controller: retries}
    iam:ListInstanceProfiles:
      sites: ['pkg/providers/instanceprofile/instanceprofile.go:221']
      roots: {pkg/controllers/nodeclass.Controller: retries, pkg/controllers/nodeclass/garbagecollection.Controller: retries}
    iam:RemoveRoleFromInstanceProfile:
      sites: ['pkg/providers/instanceprofile/instanceprofile.go:156', 'pkg/providers/instanceprofile/instanceprofile.go:199']
      roots: {pkg/controllers/nodeclass.Controller: retries, pkg/controllers/nodeclass/garbagecollection.Controller: retries}
    pricing:GetProducts:
      sites: ['pkg/providers/pricing/pricing.go:300']
      roots: {pkg/controllers/providers/pricing.Controller: retries}
    sqs:DeleteMessage:
      sites: ['pkg/providers/sqs/sqs.go:101']
      roots: {pkg/controllers/interruption.Controller: retries}
    sqs:GetQueueUrl:
      sites: ['pkg/providers/sqs/sqs.go:108']
      roots: {startup: tolerated, pkg/controllers/interruption.Controller: retries}
    sqs:ReceiveMessage:
      sites: ['pkg/providers/sqs/sqs.go:71']
      roots: {pkg/controllers/interruption.Controller: retries}
    ssm:GetParameter:
      sites: ['pkg/providers/ssm/provider.go:53']
      roots: {pkg/controllers/nodeclass.Controller: not-ready}
v0.33.1:
  actions:
    ec2:CreateFleet:
      sites: ['pkg/batcher/createfleet.go:57']
      roots: {core: retries}
    ec2:CreateLaunchTemplate:
      sites: ['pkg/providers/launchtemplate/launchtemplate.go:240']
      roots: {core: retries}
    ec2:CreateTags:
      sites: ['pkg/providers/instance/instance.go:174']
      roots: {pkg/controllers/nodeclaim/tagging.Controller: retries}
    ec2:DeleteLaunchTemplate:
      sites: ['pkg/providers/launchtemplate/launchtemplate.go:368']
      roots: {startup: tolerated}
    ec2:DescribeImages:
      sites: ['pkg/providers/amifamily/ami.go:154', 'pkg/providers/amifamily/ami.go:194']
      roots: {pkg/controllers/nodeclass.NodeClassController: retries, core: retries}
    ec2:DescribeInstanceTypeOfferings:
      sites: ['pkg/providers/instancetype/instancetype.go:213']
      roots: {core: retries, pkg/controllers/nodeclaim/garbagecollection.Controller: retries}
    ec2:DescribeInstanceTypes:
      sites: ['pkg/operator/operator.go:216', 'pkg/providers/instancetype/instancetype.go:249']
      roots: {startup: crash, core: retries, pkg/controllers/nodeclaim/garbagecollection.Controller: retries}
    ec2:DescribeInstances:
      sites: ['pkg/providers/instance/instance.go:129', 'pkg/batcher/describeinstances.go:76', 'pkg/batcher/describeinstances.go:109']
      roots: {core: retries, pkg/controllers/nodeclaim/garbagecollection.Controller: retries, pkg/controllers/nodeclaim/tagging.Controller: retries}
    ec2:DescribeLaunchTemplates:
      sites: ['pkg/providers/launchtemplate/launchtemplate.go:204', 'pkg/providers/launchtemplate/launchtemplate.go:346']
      roots: {startup: tolerated, core: retries}
    ec2:DescribeSecurityGroups:
      sites: ['pkg/providers/securitygroup/securitygroup.go:84']
      roots: {pkg/controllers/nodeclass.NodeClassController: retries, core: retries}
    ec2:DescribeSpotPriceHistory:
      sites: ['pkg/providers/pricing/pricing.go:312']
      roots: {pkg/providers/pricing.Controller: retries}
    ec2:DescribeSubnets:
      sites: ['pkg/providers/subnet/subnet.go:76']
      roots: {pkg/controllers/nodeclass.NodeClassController: retries, core: retries, pkg/controllers/nodeclaim/garbagecollection.Controller: retries}
    ec2:TerminateInstances:
      sites: ['pkg/batcher/terminateinstances.go:69', 'pkg/batcher/terminateinstances.go:110']
      roots: {core: retries, pkg/controllers/nodeclaim/garbagecollection.Controller: retries}
    eks:DescribeCluster:
      sites: ['pkg/operator/operator.go:229']
      roots: {startup: crash}
    iam:AddRoleToInstanceProfile:
      sites: ['pkg/providers/instanceprofile/instanceprofile.go:94']
      roots: {pkg/controllers/nodeclass.NodeClassController: retries}
    iam:CreateInstanceProfile:
      sites: ['pkg/providers/instanceprofile/instanceprofile.go:70']
      roots: {pkg/controllers/nodeclass.NodeClassController: retries}
    iam:DeleteInstanceProfile:
      sites: ['pkg/providers/instanceprofile/instanceprofile.go:122']
      roots: {pkg/controllers/nodeclass.NodeClassController: retries}
    iam:GetInstanceProfile:
      sites: ['pkg/providers/instanceprofile/instanceprofile.go:65', 'pkg/providers/instanceprofile/instanceprofile.go:106']
      roots: {pkg/controllers/nodeclass.NodeClassController: retries}
    iam:RemoveRoleFromInstanceProfile:
      sites: ['pkg/providers/instanceprofile/instanceprofile.go:87', 'pkg/providers/instanceprofile/instanceprofile.go:115']
      roots: {pkg/controllers/nodeclass.NodeClassController: retries}
    pricing:GetProducts:
      sites: ['pkg/providers/pricing/pricing.go:246']
      roots: {pkg/providers/pricing.Controller: retries}
    sqs:DeleteMessage:
      sites: ['pkg/providers/sqs/sqs.go:96']
      roots: {pkg/controllers/interruption.Controller: retries}
    sqs:GetQueueUrl:
      sites: ['pkg/providers/sqs/sqs.go:35']
      roots: {startup: crash}
    sqs:ReceiveMessage:
      sites: ['pkg/providers/sqs/sqs.go:66']
      roots: {pkg/controllers/interruption.Controller: retries}
    ssm:GetParameter:
      sites: ['pkg/providers/amifamily/ami.go:175']
      roots: {pkg/controllers/nodeclass.NodeClassController: retries, core: retries}
    sts:AssumeRole:
      sites: ['pkg/operator/operator.go:99']
      roots: {startup: crash}
cluster-autoscaler-1.23.0:
  actions:
    autoscaling:DescribeAutoScalingGroups:
      sites: ['cluster-autoscaler/cloudprovider/aws/aws_wrapper.go:161']
      roots: {startup: crash, cluster-autoscaler/core.StaticAutoscaler: retries}
    autoscaling:DescribeLaunchConfigurations:
      sites: ['cluster-autoscaler/cloudprovider/aws/aws_wrapper.go:129']
      roots: {startup: tolerated, cluster-autoscaler/core.StaticAutoscaler: retries}
    autoscaling:DescribeTags:
      sites: ['cluster-autoscaler/cloudprovider/aws/aws_wrapper.go:201']
      roots: {startup: crash, cluster-autoscaler/core.StaticAutoscaler: retries}
    autoscaling:SetDesiredCapacity:
      sites: ['cluster-autoscaler/cloudprovider/aws/auto_scaling_groups.go:244']
      roots: {cluster-autoscaler/core.StaticAutoscaler: retries}
    autoscaling:TerminateInstanceInAutoScalingGroup:
      sites: ['cluster-autoscaler/cloudprovider/aws/auto_scaling_groups.go:299']
      roots: {cluster-autoscaler/core.StaticAutoscaler: retries}
    ec2:DescribeInstanceTypes:
      sites: ['cluster-autoscaler/cloudprovider/aws/aws_util.go:47']
      roots: {startup: crash}
    ec2:DescribeLaunchTemplateVersions:
      sites: ['cluster-autoscaler/cloudprovider/aws/aws_wrapper.go:238']
      roots: {startup: tolerated, cluster-autoscaler/core.StaticAutoscaler: tolerated}
  scenarios:
    kops:
      flags:
        cloud-provider: aws
        nodes: ['1:5:nodes-a.example.com']
      not_called: ['autoscaling:DescribeTags']
    static-instance-list:
      flags:
        cloud-provider: aws
        nodes: ['1:5:nodes-a.example.com']
        aws-use-static-instance-list: true
      not_called: ['autoscaling:DescribeTags', 'ec2:DescribeInstanceTypes']
    auto-discovery:
      flags:
        cloud-provider: aws
        node-group-auto-discovery: ['asg:tag=k8s.io/cluster-autoscaler/enabled']
      not_called: []
    auto-discovery-static-list:
      flags:
        cloud-provider: aws
        node-group-auto-discovery: ['asg:tag=k8s.io/cluster-autoscaler/enabled']
        aws-use-static-instance-list: true
      not_called: ['ec2:DescribeInstanceTypes']
    scale-down-disabled:
      flags:
        cloud-provider: aws
        nodes: ['1:5:nodes-a.example.com']
        scale-down-enabled: false
      not_called: ['autoscaling:DescribeTags']
    no-leader-election:
      flags:
        cloud-provider: aws
        nodes: ['1:5:nodes-a.example.com']
        leader-elect: false
      not_called: ['autoscaling:DescribeTags']
    no-node-groups:
      flags: {cloud-provider: aws}
      not_called: ['autoscaling:DescribeAutoScalingGroups', 'autoscaling:DescribeLaunchConfigurations', 'autoscaling:DescribeTags', 'autoscaling:SetDesiredCapacity',
        'autoscaling:TerminateInstanceInAutoScalingGroup', 'ec2:DescribeLaunchTemplateVersions']
aws-load-balancer-controller-v3.5.0:
  actions: ['acm:DeleteCertificate', 'acm:DescribeCertificate', 'acm:ListCertificates', 'acm:ListTagsForCertificate', 'acm:RequestCertificate', 'ec2:AuthorizeSecurityGroupIngress',
    'ec2:CreateSecurityGroup', 'ec2:CreateTags', 'ec2:DeleteSecurityGroup', 'ec2:DeleteTags', 'ec2:DescribeAvailabilityZones', 'ec2:DescribeInstances', 'ec2:DescribeNetworkInterfaces',
    'ec2:DescribeRouteTables', 'ec2:DescribeSecurityGroups', 'ec2:DescribeSubnets', 'ec2:DescribeVpcs', 'ec2:RevokeSecurityGroupIngress', 'elasticloadbalancing:AddListenerCertificates',
    'elasticloadbalancing:AddTags', 'elasticloadbalancing:CreateListener', 'elasticloadbalancing:CreateLoadBalancer', 'elasticloadbalancing:CreateRule', 'elasticloadbalancing:CreateTargetGroup',
    'elasticloadbalancing:DeleteListener', 'elasticloadbalancing:DeleteLoadBalancer', 'elasticloadbalancing:DeleteRule', 'elasticloadbalancing:DeleteTargetGroup',
    'elasticloadbalancing:DeregisterTargets', 'elasticloadbalancing:DescribeCapacityReservation', 'elasticloadbalancing:DescribeListenerAttributes', 'elasticloadbalancing:DescribeListenerCertificates',
    'elasticloadbalancing:DescribeListeners', 'elasticloadbalancing:DescribeLoadBalancerAttributes', 'elasticloadbalancing:DescribeLoadBalancers', 'elasticloadbalancing:DescribeRules',
    'elasticloadbalancing:DescribeTags', 'elasticloadbalancing:DescribeTargetGroupAttributes', 'elasticloadbalancing:DescribeTargetGroups', 'elasticloadbalancing:DescribeTargetHealth',
    'elasticloadbalancing:DescribeTrustStores', 'elasticloadbalancing:ModifyCapacityReservation', 'elasticloadbalancing:ModifyIpPools', 'elasticloadbalancing:ModifyListener',
    'elasticloadbalancing:ModifyListenerAttributes', 'elasticloadbalancing:ModifyLoadBalancerAttributes', 'elasticloadbalancing:ModifyRule', 'elasticloadbalancing:ModifyTargetGroup',
    'elasticloadbalancing:ModifyTargetGroupAttributes', 'elasticloadbalancing:RegisterTargets', 'elasticloadbalancing:RemoveListenerCertificates', 'elasticloadbalancing:RemoveTags',
    'elasticloadbalancing:SetIpAddressType', 'elasticloadbalancing:SetRulePriorities', 'elasticloadbalancing:SetSecurityGroups', 'elasticloadbalancing:SetSubnets',
    'globalaccelerator:AddEndpoints', 'globalaccelerator:CreateAccelerator', 'globalaccelerator:CreateEndpointGroup', 'globalaccelerator:CreateListener', 'globalaccelerator:DeleteAccelerator',
    'globalaccelerator:DeleteEndpointGroup', 'globalaccelerator:DeleteListener', 'globalaccelerator:DescribeAccelerator', 'globalaccelerator:ListEndpointGroups',
    'globalaccelerator:ListListeners', 'globalaccelerator:ListTagsForResource', 'globalaccelerator:RemoveEndpoints', 'globalaccelerator:TagResource', 'globalaccelerator:UntagResource',
    'globalaccelerator:UpdateAccelerator', 'globalaccelerator:UpdateEndpointGroup', 'globalaccelerator:UpdateListener', 'route53:ChangeResourceRecordSets', 'route53:ListHostedZones',
    'shield:CreateProtection', 'shield:DeleteProtection', 'shield:DescribeProtection', 'shield:GetSubscriptionState', 'sts:AssumeRole', 'tag:GetResources', 'waf-regional:AssociateWebACL',
    'waf-regional:DisassociateWebACL', 'waf-regional:GetWebACLForResource', 'wafv2:AssociateWebACL', 'wafv2:DisassociateWebACL', 'wafv2:GetWebACLForResource', 'wafv2:ListWebACLs']
  scenarios:
    defaults:
      flags: {cluster-name: c}
      not_called: ['acm:DeleteCertificate', 'acm:ListTagsForCertificate', 'acm:RequestCertificate', 'globalaccelerator:AddEndpoints', 'globalaccelerator:CreateAccelerator',
        'globalaccelerator:CreateEndpointGroup', 'globalaccelerator:CreateListener', 'globalaccelerator:DeleteAccelerator', 'globalaccelerator:DeleteEndpointGroup',
        'globalaccelerator:DeleteListener', 'globalaccelerator:DescribeAccelerator', 'globalaccelerator:ListEndpointGroups', 'globalaccelerator:ListListeners', 'globalaccelerator:ListTagsForResource',
        'globalaccelerator:RemoveEndpoints', 'globalaccelerator:TagResource', 'globalaccelerator:UntagResource', 'globalaccelerator:UpdateAccelerator', 'globalaccelerator:UpdateEndpointGroup',
        'globalaccelerator:UpdateListener', 'route53:ChangeResourceRecordSets', 'route53:ListHostedZones', 'tag:GetResources']
    no-shield:
      flags: {cluster-name: c, enable-shield: false}
      not_called: ['acm:DeleteCertificate', 'acm:ListTagsForCertificate', 'acm:RequestCertificate', 'globalaccelerator:AddEndpoints', 'globalaccelerator:CreateAccelerator',
        'globalaccelerator:CreateEndpointGroup', 'globalaccelerator:CreateListener', 'globalaccelerator:DeleteAccelerator', 'globalaccelerator:DeleteEndpointGroup',
        'globalaccelerator:DeleteListener', 'globalaccelerator:DescribeAccelerator', 'globalaccelerator:ListEndpointGroups', 'globalaccelerator:ListListeners', 'globalaccelerator:ListTagsForResource',
        'globalaccelerator:RemoveEndpoints', 'globalaccelerator:TagResource', 'globalaccelerator:UntagResource', 'globalaccelerator:UpdateAccelerator', 'globalaccelerator:UpdateEndpointGroup',
        'globalaccelerator:UpdateListener', 'route53:ChangeResourceRecordSets', 'route53:ListHostedZones', 'shield:CreateProtection', 'shield:DeleteProtection', 'shield:DescribeProtection',
        'shield:GetSubscriptionState', 'tag:GetResources']
    no-waf:
      flags: {cluster-name: c, enable-waf: false}
      not_called: ['acm:DeleteCertificate', 'acm:ListTagsForCertificate', 'acm:RequestCertificate', 'globalaccelerator:AddEndpoints', 'globalaccelerator:CreateAccelerator',
        'globalaccelerator:CreateEndpointGroup', 'globalaccelerator:CreateListener', 'globalaccelerator:DeleteAccelerator', 'globalaccelerator:DeleteEndpointGroup',
        'globalaccelerator:DeleteListener', 'globalaccelerator:DescribeAccelerator', 'globalaccelerator:ListEndpointGroups', 'globalaccelerator:ListListeners', 'globalaccelerator:ListTagsForResource',
        'globalaccelerator:RemoveEndpoints', 'globalaccelerator:TagResource', 'globalaccelerator:UntagResource', 'globalaccelerator:UpdateAccelerator', 'globalaccelerator:UpdateEndpointGroup',
        'globalaccelerator:UpdateListener', 'route53:ChangeResourceRecordSets', 'route53:ListHostedZones', 'tag:GetResources', 'waf-regional:AssociateWebACL', 'waf-regional:DisassociateWebACL',
        'waf-regional:GetWebACLForResource']
    no-wafv2:
      flags: {cluster-name: c, enable-wafv2: false}
      not_called: ['acm:DeleteCertificate', 'acm:ListTagsForCertificate', 'acm:RequestCertificate', 'globalaccelerator:AddEndpoints', 'globalaccelerator:CreateAccelerator',
        'globalaccelerator:CreateEndpointGroup', 'globalaccelerator:CreateListener', 'globalaccelerator:DeleteAccelerator', 'globalaccelerator:DeleteEndpointGroup',
        'globalaccelerator:DeleteListener', 'globalaccelerator:DescribeAccelerator', 'globalaccelerator:ListEndpointGroups', 'globalaccelerator:ListListeners', 'globalaccelerator:ListTagsForResource',
        'globalaccelerator:RemoveEndpoints', 'globalaccelerator:TagResource', 'globalaccelerator:UntagResource', 'globalaccelerator:UpdateAccelerator', 'globalaccelerator:UpdateEndpointGroup',
        'globalaccelerator:UpdateListener', 'route53:ChangeResourceRecordSets', 'route53:ListHostedZones', 'tag:GetResources', 'wafv2:AssociateWebACL', 'wafv2:DisassociateWebACL',
        'wafv2:GetWebACLForResource']
    no-addons:
      flags: {cluster-name: c, enable-shield: false, enable-waf: false, enable-wafv2: false}
      not_called: ['acm:DeleteCertificate', 'acm:ListTagsForCertificate', 'acm:RequestCertificate', 'globalaccelerator:AddEndpoints', 'globalaccelerator:CreateAccelerator',
        'globalaccelerator:CreateEndpointGroup', 'globalaccelerator:CreateListener', 'globalaccelerator:DeleteAccelerator', 'globalaccelerator:DeleteEndpointGroup',
        'globalaccelerator:DeleteListener', 'globalaccelerator:DescribeAccelerator', 'globalaccelerator:ListEndpointGroups', 'globalaccelerator:ListListeners', 'globalaccelerator:ListTagsForResource',
        'globalaccelerator:RemoveEndpoints', 'globalaccelerator:TagResource', 'globalaccelerator:UntagResource', 'globalaccelerator:UpdateAccelerator', 'globalaccelerator:UpdateEndpointGroup',
        'globalaccelerator:UpdateListener', 'route53:ChangeResourceRecordSets', 'route53:ListHostedZones', 'shield:CreateProtection', 'shield:DeleteProtection', 'shield:DescribeProtection',
        'shield:GetSubscriptionState', 'tag:GetResources', 'waf-regional:AssociateWebACL', 'waf-regional:DisassociateWebACL', 'waf-regional:GetWebACLForResource',
        'wafv2:AssociateWebACL', 'wafv2:DisassociateWebACL', 'wafv2:GetWebACLForResource']
    rgt-api:
      flags: {cluster-name: c, feature-gates: EnableRGTAPI=true}
      not_called: ['acm:DeleteCertificate', 'acm:ListTagsForCertificate', 'acm:RequestCertificate', 'globalaccelerator:AddEndpoints', 'globalaccelerator:CreateAccelerator',
        'globalaccelerator:CreateEndpointGroup', 'globalaccelerator:CreateListener', 'globalaccelerator:DeleteAccelerator', 'globalaccelerator:DeleteEndpointGroup',
        'globalaccelerator:DeleteListener', 'globalaccelerator:DescribeAccelerator', 'globalaccelerator:ListEndpointGroups', 'globalaccelerator:ListListeners', 'globalaccelerator:ListTagsForResource',
        'globalaccelerator:RemoveEndpoints', 'globalaccelerator:TagResource', 'globalaccelerator:UntagResource', 'globalaccelerator:UpdateAccelerator', 'globalaccelerator:UpdateEndpointGroup',
        'globalaccelerator:UpdateListener', 'route53:ChangeResourceRecordSets', 'route53:ListHostedZones']
    certificate-management:
      flags: {cluster-name: c, feature-gates: EnableCertificateManagement=true}
      not_called: ['globalaccelerator:AddEndpoints', 'globalaccelerator:CreateAccelerator', 'globalaccelerator:CreateEndpointGroup', 'globalaccelerator:CreateListener',
        'globalaccelerator:DeleteAccelerator', 'globalaccelerator:DeleteEndpointGroup', 'globalaccelerator:DeleteListener', 'globalaccelerator:DescribeAccelerator',
        'globalaccelerator:ListEndpointGroups', 'globalaccelerator:ListListeners', 'globalaccelerator:ListTagsForResource', 'globalaccelerator:RemoveEndpoints', 'globalaccelerator:TagResource',
        'globalaccelerator:UntagResource', 'globalaccelerator:UpdateAccelerator', 'globalaccelerator:UpdateEndpointGroup', 'globalaccelerator:UpdateListener', 'tag:GetResources']
    global-accelerator:
      flags: {cluster-name: c, feature-gates: GlobalAcceleratorController=true}
      not_called: ['acm:DeleteCertificate', 'acm:ListTagsForCertificate', 'acm:RequestCertificate', 'route53:ChangeResourceRecordSets', 'route53:ListHostedZones',
        'tag:GetResources']
    no-reachability-no-capacity:
      flags: {cluster-name: c, feature-gates: 'SubnetDiscoveryByReachability=false,LBCapacityReservation=false'}
      not_called: ['acm:DeleteCertificate', 'acm:ListTagsForCertificate', 'acm:RequestCertificate', 'ec2:DescribeRouteTables', 'elasticloadbalancing:DescribeCapacityReservation',
        'elasticloadbalancing:ModifyCapacityReservation', 'globalaccelerator:AddEndpoints', 'globalaccelerator:CreateAccelerator', 'globalaccelerator:CreateEndpointGroup',
        'globalaccelerator:CreateListener', 'globalaccelerator:DeleteAccelerator', 'globalaccelerator:DeleteEndpointGroup', 'globalaccelerator:DeleteListener', 'globalaccelerator:DescribeAccelerator',
        'globalaccelerator:ListEndpointGroups', 'globalaccelerator:ListListeners', 'globalaccelerator:ListTagsForResource', 'globalaccelerator:RemoveEndpoints', 'globalaccelerator:TagResource',
        'globalaccelerator:UntagResource', 'globalaccelerator:UpdateAccelerator', 'globalaccelerator:UpdateEndpointGroup', 'globalaccelerator:UpdateListener', 'route53:ChangeResourceRecordSets',
        'route53:ListHostedZones', 'tag:GetResources']
