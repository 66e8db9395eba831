# The resources that AWS authorizes an action against, where IAM's own list does not say or says too little.

# `always` are touched by every request, and `optional` ones by a request that sets one of those input fields. A type
# that the request tags is touched too; AWS evaluates spot-instances-request only then.
touches:
  ec2:RunInstances:
    always: [image, instance, network-interface, security-group, subnet, volume]
    optional:
      capacity-reservation: [CapacityReservationSpecification.CapacityReservationTarget]
      key-pair: [KeyName]
      launch-template: [LaunchTemplate, LaunchTemplateConfigs]
      placement-group: [Placement.GroupId, Placement.GroupName, LaunchTemplateConfigs.Overrides.Placement.GroupName]
      snapshot: [BlockDeviceMappings.Ebs.SnapshotId]
  ec2:CreateFleet:
    always: [fleet, instance, launch-template]
    optional:
      image: [LaunchTemplateConfigs.Overrides.ImageId]
      placement-group: [LaunchTemplateConfigs.Overrides.Placement.GroupName]
      subnet: [LaunchTemplateConfigs.Overrides.SubnetId]
  # IAM lists no resource type for it, yet its denials name instance-profile/<path>.
  iam:ListInstanceProfiles:
    always: [instance-profile]

# Optional types that a launch cannot do without, so code that sets their field fills it in.
never_blank: [image, launch-template, subnet]

# What `created_by` puts under `data` is authorized later, as part of `launch`, when a request sets one of `named_by`.
template:
  created_by: ec2:CreateLaunchTemplate
  data: LaunchTemplateData
  launch: ec2:RunInstances
  named_by: [LaunchTemplate, LaunchTemplateConfigs]

# Services whose list is exact: every type that it calls required is touched, and a key of the service's own that it
# does not list is absent. Elsewhere several required types are alternatives.
exact: [ec2]

# Services whose actions without a resource type match only "*". Others may be authorized against some ARN even so.
star_only: [autoscaling, ec2, elasticloadbalancing, pricing]

# The input fields that fill a variable of an ARN, besides a field of the variable's own name.
variables:
  BucketName: [Bucket]
  ClusterName: [Name]
  GroupFriendlyName: [AutoScalingGroupName]
  InstanceProfileNameWithPath: [InstanceProfileName]
  ObjectName: [Key]
  ParameterNameWithoutLeadingSlash: [Name, Names]
  RoleNameWithPath: [RoleName]

# Characters that a variable's value cannot hold. An ID holds neither `:` nor `/`.
names_lack:
  BucketName: ':/'
  ClusterName: ':/'
  InstanceProfileNameWithPath: ':'
  KeyPairName: ':'
  ParameterNameWithoutLeadingSlash: ':'
  PlacementGroupName: ':'
  QueueName: ':/'
  RoleNameWithPath: ':'
  TableName: ':/'

# A request that names the resource by a handle means the one that this action looked up.
looked_up_by:
  QueueName: sqs:GetQueueUrl

# Input fields that hold a whole ARN.
arn_fields:
  role: RoleArn
  topic: TopicArn

# Resources that AWS publishes have no account in their ARN.
public:
  ParameterNameWithoutLeadingSlash: aws/service/

# The region that a global service's requests name in the commercial partition.
global_regions:
  cloudfront: us-east-1
  globalaccelerator: us-west-2
  iam: us-east-1
  organizations: us-east-1
  route53: us-east-1

# Tags whose value is, by definition, the deployment's own region.
region_tags: [topology.kubernetes.io/region]

# The start of a region's name: its partition, if that is not `aws`.
partitions:
  cn-: aws-cn
  eusc-: aws-eusc
  us-gov-: aws-us-gov
  us-iso-: aws-iso
  us-isob-: aws-iso-b

dns_suffixes:
  aws: amazonaws.com
  aws-cn: amazonaws.com.cn
  aws-us-gov: amazonaws.com

# Roles that reach EC2 in an instance profile. In China, adding the role and launching use different names for EC2.
instance_roles:
  added_by: iam:AddRoleToInstanceProfile
  services: [autoscaling, ec2, iam]
  passed_to:
    aws: [ec2.amazonaws.com]
    aws-cn: [ec2.amazonaws.com, ec2.amazonaws.com.cn]
