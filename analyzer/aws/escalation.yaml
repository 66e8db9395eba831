# Ways in which whoever holds a role's credentials can gain more than its policy grants. A route needs one action of
# each group. The list is of well-known routes, and is not complete.

- name: Launch an instance with another role
  needs: [[iam:PassRole], [ec2:RunInstances, ec2:CreateFleet, ec2:RequestSpotInstances, ec2:RequestSpotFleet]]
  gain: User data of the caller's choosing runs with any role that may be passed.
  limit: Grant iam:PassRole on the node roles alone, with iam:PassedToService set to EC2.
- name: Swap the role of an instance profile
  needs: [[iam:PassRole], [iam:AddRoleToInstanceProfile]]
  gain: Instances that use the profile get any role that may be passed.
  limit: Grant the instance-profile actions only on profiles with the program's own path or tags.
- name: Give a running instance another role
  needs: [[iam:PassRole], [ec2:AssociateIamInstanceProfile, ec2:ReplaceIamInstanceProfileAssociation]]
  gain: An instance that the caller controls gets any role that may be passed.
  limit: Name the roles in iam:PassRole, and the instances by tag.
- name: Launch through an Auto Scaling group
  needs:
    - [iam:PassRole]
    - [autoscaling:CreateAutoScalingGroup, autoscaling:UpdateAutoScalingGroup, autoscaling:CreateLaunchConfiguration]
  gain: The group starts the caller's user data with any role that may be passed.
  limit: Name the roles in iam:PassRole, and the groups by tag.
- name: Run code in another service with another role
  needs:
    - [iam:PassRole]
    - - apprunner:CreateService
      - cloudformation:CreateStack
      - codebuild:CreateProject
      - datapipeline:PutPipelineDefinition
      - ecs:CreateService
      - ecs:RunTask
      - eks:CreatePodIdentityAssociation
      - glue:CreateDevEndpoint
      - glue:CreateJob
      - lambda:CreateFunction
      - sagemaker:CreateNotebookInstance
      - states:CreateStateMachine
  gain: The service acts for the caller with any role that may be passed.
  limit: Name the roles in iam:PassRole, and the service in iam:PassedToService.
- name: Retag resources into scope
  needs: [[ec2:CreateTags], [ec2:TerminateInstances, ec2:DeleteLaunchTemplate, ec2:AuthorizeSecurityGroupIngress]]
  gain: Grants that are scoped by tag reach any resource that the caller may give that tag.
  limit: Allow tagging only on creation (ec2:CreateAction), or of resources that have the owner's tag already.
- name: Change a launch template that others use
  needs: [[ec2:CreateLaunchTemplateVersion]]
  gain: Later launches from the template's latest version run the caller's user data with the template's role.
  limit: Grant it only on the program's own templates, by tag.
- name: Change an instance's user data
  needs: [[ec2:ModifyInstanceAttribute], [ec2:StopInstances], [ec2:StartInstances]]
  gain: The instance runs the caller's commands with its own role when it next starts.
  limit: Scope the instances by tag, and the attribute with ec2:Attribute.
- name: Run commands on instances
  needs: [[ssm:SendCommand, ssm:StartSession, ec2-instance-connect:SendSSHPublicKey]]
  gain: The caller gets the role of any instance that it can reach.
  limit: Scope the instances by tag.
- name: Change code that runs with another role
  needs:
    - - cloudformation:UpdateStack
      - codebuild:StartBuild
      - glue:UpdateDevEndpoint
      - lambda:UpdateFunctionCode
      - lambda:UpdateFunctionConfiguration
  gain: The caller's code or template runs with the role that the resource already has.
  limit: Name the resources.
- name: Rewrite a policy
  needs:
    - - iam:AttachGroupPolicy
      - iam:AttachRolePolicy
      - iam:AttachUserPolicy
      - iam:CreatePolicyVersion
      - iam:PutGroupPolicy
      - iam:PutRolePolicy
      - iam:PutUserPolicy
      - iam:SetDefaultPolicyVersion
  gain: The caller can grant any permission to an identity that it controls, itself included.
  limit: Leave the caller's own role and policies out of the resources, and demand a boundary (iam:PermissionsBoundary).
- name: Lift a permissions boundary
  needs:
    - - iam:DeleteRolePermissionsBoundary
      - iam:DeleteUserPermissionsBoundary
      - iam:PutRolePermissionsBoundary
      - iam:PutUserPermissionsBoundary
  gain: An identity gets all that its policies grant, whatever its boundary withheld.
  limit: Allow only the one boundary (iam:PermissionsBoundary), and deny its removal.
- name: Take over another identity
  needs:
    - [iam:AddUserToGroup, iam:CreateAccessKey, iam:CreateLoginProfile, iam:UpdateAssumeRolePolicy, iam:UpdateLoginProfile]
  gain: The caller can act as a user, group or role with more permissions than its own.
  limit: Name the identities.
- name: Assume another role
  needs: [[sts:AssumeRole]]
  gain: The caller gets any role that is granted here and trusts this one, or its account.
  limit: Name the roles.
- name: Become a cluster's administrator
  needs: [[eks:CreateAccessEntry], [eks:AssociateAccessPolicy]]
  gain: The caller can give itself any Kubernetes permission, and through pods their roles.
  limit: Name the clusters, and the policies with eks:policyArn.
