# What AWS demands besides the action that is called.

# `needs` is demanded of each action in `of` when its input sets one of `fields`, or always if there are none. An input
# that was not seen whole may set any field, except under `seen_only`: those inputs are mostly built by the SDK's own
# helpers, which leave the field out.
rules:
  - of: [ec2:CreateFleet]
    needs: ec2:RunInstances
    reason: a fleet's launches are authorized as RunInstances
  - of: [ec2:CreateFleet, ec2:RunInstances]
    needs: iam:PassRole
    fields: [IamInstanceProfile, LaunchTemplate, LaunchTemplateConfigs]
    reason: a launch passes the role of its instance profile, which a launch template may name
  - of: [ec2:CreateFleet, ec2:RunInstances]
    needs: ec2:CreateTags
    fields: [TagSpecifications, LaunchTemplate, LaunchTemplateConfigs]
    reason: a launch tags what it creates, as its input or launch template says
  - of: [autoscaling:CreateAutoScalingGroup, autoscaling:UpdateAutoScalingGroup]
    needs: ec2:RunInstances
    fields: &group-template [LaunchTemplate, MixedInstancesPolicy]
    reason: Auto Scaling tries the launch template with the caller's permissions
  - of: [autoscaling:CreateAutoScalingGroup, autoscaling:UpdateAutoScalingGroup]
    needs: iam:PassRole
    fields: *group-template
    reason: the launch template may name an instance profile, whose role is passed
  - of: [iam:AddRoleToInstanceProfile]
    needs: iam:PassRole
    reason: adding a role to an instance profile passes it to EC2
  - of: [ec2:AssociateIamInstanceProfile, ec2:ReplaceIamInstanceProfileAssociation]
    needs: iam:PassRole
    reason: the instance profile's role is passed to EC2
  - of: [autoscaling:CreateLaunchConfiguration]
    needs: iam:PassRole
    fields: [IamInstanceProfile]
    reason: the instance profile's role is passed to EC2
  - of: [
      codebuild:CreateProject, codepipeline:CreatePipeline, ec2:RequestSpotFleet, eks:CreateCluster,
      eks:CreateFargateProfile, eks:CreateNodegroup, eks:CreatePodIdentityAssociation, glue:CreateCrawler,
      glue:CreateJob, lambda:CreateFunction, sagemaker:CreateNotebookInstance, sagemaker:CreateProcessingJob,
      sagemaker:CreateTrainingJob, scheduler:CreateSchedule, scheduler:UpdateSchedule, states:CreateStateMachine
    ]
    needs: iam:PassRole
    reason: the input must name a role for the service to assume
  - of: [ecs:CreateService, ecs:RunTask, ecs:StartTask, ecs:UpdateService]
    needs: iam:PassRole
    fields: [TaskDefinition]
    reason: the task definition may name roles, which are passed to ECS
  - of: [ecr-public:GetAuthorizationToken]
    needs: sts:GetServiceBearerToken
    reason: the token is issued by STS
  - of: [codeartifact:GetAuthorizationToken]
    needs: sts:GetServiceBearerToken
    reason: the token is issued by STS
  - of: [secretsmanager:BatchGetSecretValue]
    needs: secretsmanager:GetSecretValue
    reason: each secret in the batch is authorized on its own
  - of: [secretsmanager:BatchGetSecretValue]
    needs: secretsmanager:ListSecrets
    fields: [Filters]
    reason: filters list the secrets
  - of: [route53:AssociateVPCWithHostedZone, route53:CreateHostedZone]
    needs: ec2:DescribeVpcs
    fields: [VPC]
    reason: Route 53 looks the VPC up with the caller's permissions
  - of: [timestream:Select, timestream:WriteRecords]
    needs: timestream:DescribeEndpoints
    reason: the SDK discovers the endpoint first
  - of: [sts:AssumeRole]
    needs: sts:TagSession
    fields: [Tags]
    seen_only: true
    reason: the session is tagged
  - of: [sts:AssumeRole]
    needs: sts:SetSourceIdentity
    fields: [SourceIdentity]
    seen_only: true
    reason: the session has a source identity
  - of: [s3:PutObject]
    needs: s3:PutObjectTagging
    fields: [Tagging]
    seen_only: true
    reason: the object is tagged as it is written
  - of: [s3:PutObject]
    needs: s3:PutObjectAcl
    fields: [ACL, GrantFullControl, GrantRead, GrantReadACP, GrantWriteACP]
    seen_only: true
    reason: the object is given an ACL as it is written
  - of: [s3:GetObject]
    needs: s3:GetObjectVersion
    fields: [VersionId]
    seen_only: true
    reason: a version of the object is named
  - of: [s3:DeleteObject]
    needs: s3:DeleteObjectVersion
    fields: [VersionId, Delete.Objects.VersionId]
    seen_only: true
    reason: a version of the object is named

# A write that is seen to set a field with such a name passes a role, unless its service manages or assumes roles.
role_fields: '(^|\.)(\w*Role(Arn|ARN)|\w*(Execution|Service)Role|Role)$'
role_services: [iam, sts, sso]

# An action that starts with one of `verbs`, and to which IAM gives aws:RequestTag, tags what it creates when its input
# sets one of `fields`. That is authorized as the service's tagging action: the one named here, else TagResource, else
# Tag<Noun>. Null stands for a service whose cases are among the rules above.
tag_on_create:
  verbs: [
    Allocate, Associate, Authorize, Copy, Create, Import, Provision, Purchase, Put, Register, Request, Restore, Run,
    Start, Upload
  ]
  fields: [Tags, TagList, TagSpecification, TagSpecifications, ResourceTags]
  actions:
    acm: AddTagsToCertificate
    acm-pca: TagCertificateAuthority
    autoscaling: CreateOrUpdateTags
    cloudtrail: AddTags
    datapipeline: AddTags
    dms: AddTagsToResource
    ds: AddTagsToResource
    ec2: CreateTags
    elasticache: AddTagsToResource
    elasticbeanstalk: AddTags
    elasticloadbalancing: AddTags
    elasticmapreduce: AddTags
    es: AddTags
    kinesis: AddTagsToStream
    medialive: CreateTags
    mq: CreateTags
    rds: AddTagsToResource
    redshift: CreateTags
    resource-groups: Tag
    s3: null
    sagemaker: AddTags
    ssm: AddTagsToResource
    storagegateway: AddTagsToResource
    sts: null
    workspaces: CreateTags

# What AWS may do with the caller's permissions, depending on the account's state. These are notes: never missing, and
# never unused.
on_behalf:
  - of: [ec2:CreateFleet, ec2:RunInstances, ec2:RequestSpotInstances, ec2:RequestSpotFleet]
    may_need: [iam:CreateServiceLinkedRole]
    when: for the first spot or fleet launch in an account that lacks EC2's service-linked role for it
  - of: [
      ec2:AttachVolume, ec2:CopyImage, ec2:CopySnapshot, ec2:CreateFleet, ec2:CreateVolume, ec2:RunInstances,
      ec2:StartInstances
    ]
    may_need: [
      kms:CreateGrant, kms:Decrypt, kms:DescribeKey, kms:Encrypt, kms:GenerateDataKey*, kms:ListGrants, kms:ReEncrypt*,
      kms:RevokeGrant
    ]
    when: if a volume, snapshot or image is encrypted with a customer managed key whose key policy does not grant them
  - of: [ec2:CreateFleet, ec2:CreateLaunchTemplate, ec2:RunInstances]
    may_need: [ssm:GetParameters]
    when: if an image is given as resolve:ssm:<parameter>
  - of: [
      dynamodb:GetItem, dynamodb:PutItem, dynamodb:Query, dynamodb:Scan, kinesis:GetRecords, s3:GetObject,
      secretsmanager:GetSecretValue, sqs:ReceiveMessage, ssm:GetParameter, ssm:GetParameters, ssm:GetParametersByPath
    ]
    may_need: [kms:Decrypt]
    when: if what is read is encrypted with a customer managed key
  - of: [
      kinesis:PutRecord, kinesis:PutRecords, s3:PutObject, secretsmanager:CreateSecret, secretsmanager:PutSecretValue,
      secretsmanager:UpdateSecret, sns:Publish, sqs:SendMessage, ssm:PutParameter
    ]
    may_need: [kms:Decrypt, kms:Encrypt, kms:GenerateDataKey]
    when: if what is written is encrypted with a customer managed key
  - of: [
      autoscaling:CreateAutoScalingGroup, ecs:CreateCluster, eks:CreateCluster, eks:CreateNodegroup,
      elasticache:CreateCacheCluster, elasticfilesystem:CreateFileSystem, elasticloadbalancing:CreateLoadBalancer,
      fsx:CreateFileSystem, globalaccelerator:CreateAccelerator, rds:CreateDBCluster, rds:CreateDBInstance
    ]
    may_need: [iam:CreateServiceLinkedRole]
    when: for the first such resource in an account that lacks the service's own role
  - of: [elasticloadbalancing:CreateLoadBalancer]
    may_need: [
      ec2:DescribeAccountAttributes, ec2:DescribeAddresses, ec2:DescribeCoipPools, ec2:DescribeInternetGateways,
      ec2:DescribeIpamPools, ec2:DescribeSecurityGroups, ec2:DescribeSubnets, ec2:DescribeVpcs, ec2:GetCoipPoolUsage,
      ec2:GetSecurityGroupsForVpc
    ]
    when: as Elastic Load Balancing checks the network with the caller's permissions
  - of: [elasticloadbalancing:RegisterTargets]
    may_need: [ec2:DescribeInstances, ec2:DescribeVpcPeeringConnections]
    when: as Elastic Load Balancing checks the targets with the caller's permissions
  - of: [
      elasticloadbalancing:CreateListener, elasticloadbalancing:CreateRule, elasticloadbalancing:ModifyListener,
      elasticloadbalancing:ModifyRule
    ]
    may_need: [cognito-idp:DescribeUserPoolClient]
    when: if a listener or rule authenticates with Cognito
  - of: [waf-regional:AssociateWebACL, waf-regional:DisassociateWebACL, wafv2:AssociateWebACL, wafv2:DisassociateWebACL]
    may_need: [apigateway:SetWebACL, appsync:SetWebACL, elasticloadbalancing:SetWebAcl]
    when: for the kind of resource that the web ACL protects
  - of: [wafv2:GetWebACLForResource]
    may_need: [wafv2:GetWebACL]
    when: if the resource has a web ACL
