# Operations that are not authorized as the action of their own name, by package: `action: [operations]`.
# An operation under several actions needs them all, or needs whichever its input calls for. `none` needs no grant.

accessanalyzer:
  access-analyzer:GetFinding: [GetFindingV2]
  access-analyzer:ListFindings: [ListFindingsV2]
apigateway:
  apigateway:DELETE: [
    DeleteApiKey, DeleteAuthorizer, DeleteBasePathMapping, DeleteClientCertificate, DeleteDeployment,
    DeleteDocumentationPart, DeleteDocumentationVersion, DeleteDomainName, DeleteDomainNameAccessAssociation,
    DeleteGatewayResponse, DeleteIntegration, DeleteIntegrationResponse, DeleteMethod, DeleteMethodResponse,
    DeleteModel, DeleteRequestValidator, DeleteResource, DeleteRestApi, DeleteStage, DeleteUsagePlan,
    DeleteUsagePlanKey, DeleteVpcLink, FlushStageAuthorizersCache, FlushStageCache, UntagResource
  ]
  apigateway:GET: [
    GetAccount, GetApiKey, GetApiKeys, GetAuthorizer, GetAuthorizers, GetBasePathMapping, GetBasePathMappings,
    GetClientCertificate, GetClientCertificates, GetDeployment, GetDeployments, GetDocumentationPart,
    GetDocumentationParts, GetDocumentationVersion, GetDocumentationVersions, GetDomainName,
    GetDomainNameAccessAssociations, GetDomainNames, GetExport, GetGatewayResponse, GetGatewayResponses, GetIntegration,
    GetIntegrationResponse, GetMethod, GetMethodResponse, GetModel, GetModelTemplate, GetModels, GetRequestValidator,
    GetRequestValidators, GetResource, GetResources, GetRestApi, GetRestApis, GetSdk, GetSdkType, GetSdkTypes, GetStage,
    GetStages, GetTags, GetUsage, GetUsagePlan, GetUsagePlanKey, GetUsagePlanKeys, GetUsagePlans, GetVpcLink,
    GetVpcLinks
  ]
  apigateway:PATCH: [
    UpdateAccount, UpdateApiKey, UpdateAuthorizer, UpdateBasePathMapping, UpdateClientCertificate, UpdateDeployment,
    UpdateDocumentationPart, UpdateDocumentationVersion, UpdateDomainName, UpdateGatewayResponse, UpdateIntegration,
    UpdateIntegrationResponse, UpdateMethod, UpdateMethodResponse, UpdateModel, UpdateRequestValidator, UpdateResource,
    UpdateRestApi, UpdateStage, UpdateUsage, UpdateUsagePlan, UpdateVpcLink
  ]
  apigateway:POST: [
    CreateApiKey, CreateAuthorizer, CreateBasePathMapping, CreateDeployment, CreateDocumentationPart,
    CreateDocumentationVersion, CreateDomainName, CreateDomainNameAccessAssociation, CreateModel,
    CreateRequestValidator, CreateResource, CreateRestApi, CreateStage, CreateUsagePlan, CreateUsagePlanKey,
    CreateVpcLink, GenerateClientCertificate, ImportApiKeys, ImportRestApi, RejectDomainNameAccessAssociation,
    TestInvokeAuthorizer, TestInvokeMethod
  ]
  apigateway:PUT: [
    ImportDocumentationParts, PutGatewayResponse, PutIntegration, PutIntegrationResponse, PutMethod, PutMethodResponse,
    PutRestApi, TagResource
  ]
apigatewaymanagementapi:
  execute-api:ManageConnections: [DeleteConnection, GetConnection, PostToConnection]
apigatewayv2:
  apigateway:DELETE: [
    DeleteAccessLogSettings, DeleteApi, DeleteApiMapping, DeleteAuthorizer, DeleteCorsConfiguration, DeleteDeployment,
    DeleteDomainName, DeleteIntegration, DeleteIntegrationResponse, DeleteModel, DeleteRoute,
    DeleteRouteRequestParameter, DeleteRouteResponse, DeleteRouteSettings, DeleteStage, DeleteVpcLink,
    ResetAuthorizersCache, UntagResource
  ]
  apigateway:GET: [
    ExportApi, GetApi, GetApiMapping, GetApiMappings, GetApis, GetAuthorizer, GetAuthorizers, GetDeployment,
    GetDeployments, GetDomainName, GetDomainNames, GetIntegration, GetIntegrationResponse, GetIntegrationResponses,
    GetIntegrations, GetModel, GetModelTemplate, GetModels, GetRoute, GetRouteResponse, GetRouteResponses, GetRoutes,
    GetStage, GetStages, GetTags, GetVpcLink, GetVpcLinks
  ]
  apigateway:PATCH: [
    UpdateApi, UpdateApiMapping, UpdateAuthorizer, UpdateDeployment, UpdateDomainName, UpdateIntegration,
    UpdateIntegrationResponse, UpdateModel, UpdateRoute, UpdateRouteResponse, UpdateStage, UpdateVpcLink
  ]
  apigateway:POST: [
    CreateApi, CreateApiMapping, CreateAuthorizer, CreateDeployment, CreateDomainName, CreateIntegration,
    CreateIntegrationResponse, CreateModel, CreateRoute, CreateRouteResponse, CreateStage, CreateVpcLink, TagResource
  ]
  apigateway:PUT: [ImportApi, PutRoutingRule, ReimportApi]
bedrockagentruntime:
  bedrock:RetrieveAndGenerate: [RetrieveAndGenerateStream]
bedrockruntime:
  bedrock:InvokeModel: [Converse, InvokeModelWithBidirectionalStream, StartAsyncInvoke]
  bedrock:InvokeModelWithResponseStream: [ConverseStream]
budgets:
  budgets:ModifyBudget: [
    CreateBudget, CreateNotification, CreateSubscriber, DeleteBudget, DeleteNotification, DeleteSubscriber,
    UpdateBudget, UpdateNotification, UpdateSubscriber
  ]
  budgets:ViewBudget: [
    DescribeBudget, DescribeBudgetNotificationsForAccount, DescribeBudgetPerformanceHistory, DescribeBudgets,
    DescribeNotificationsForBudget, DescribeSubscribersForNotification
  ]
cloudfront:
  cloudfront:CreateDistribution: [CreateDistributionWithTags]
  cloudfront:TagResource: [CreateDistributionWithTags]
cloudsearchdomain:
  cloudsearch:document: [UploadDocuments]
cognitoidentity:
  none: [GetCredentialsForIdentity, GetId, GetOpenIdToken, UnlinkIdentity]
cognitoidentityprovider:
  none: [
    AssociateSoftwareToken, ChangePassword, CompleteWebAuthnRegistration, ConfirmDevice, ConfirmForgotPassword,
    ConfirmSignUp, DeleteUser, DeleteUserAttributes, DeleteWebAuthnCredential, ForgetDevice, ForgotPassword, GetDevice,
    GetTokensFromRefreshToken, GetUser, GetUserAttributeVerificationCode, GetUserAuthFactors, GlobalSignOut,
    InitiateAuth, ListDevices, ListUserSessions, ListWebAuthnCredentials, ResendConfirmationCode,
    RespondToAuthChallenge, RevokeToken, RevokeUserSession, SetUserMFAPreference, SetUserSettings, SignUp,
    StartWebAuthnRegistration, UpdateAuthEventFeedback, UpdateDeviceStatus, UpdateUserAttributes, VerifySoftwareToken,
    VerifyUserAttribute
  ]
databasemigrationservice:
  dms:ListDataProviders: [DescribeDataProviders]
  dms:ListInstanceProfiles: [DescribeInstanceProfiles]
  dms:ListMigrationProjects: [DescribeMigrationProjects]
  dms:UpdateDataProvider: [ModifyDataProvider]
  dms:UpdateInstanceProfile: [ModifyInstanceProfile]
  dms:UpdateMigrationProject: [ModifyMigrationProject]
dynamodb:
  dynamodb:ConditionCheckItem: [TransactWriteItems]
  dynamodb:DeleteItem: [TransactWriteItems]
  dynamodb:GetItem: [TransactGetItems]
  dynamodb:PartiQLDelete: [BatchExecuteStatement, ExecuteStatement, ExecuteTransaction]
  dynamodb:PartiQLInsert: [BatchExecuteStatement, ExecuteStatement, ExecuteTransaction]
  dynamodb:PartiQLSelect: [BatchExecuteStatement, ExecuteStatement, ExecuteTransaction]
  dynamodb:PartiQLUpdate: [BatchExecuteStatement, ExecuteStatement, ExecuteTransaction]
  dynamodb:PutItem: [TransactWriteItems]
  dynamodb:UpdateItem: [TransactWriteItems]
ecr:
  ecr:BatchGetImage: [ListImageReferrers]
keyspaces:
  cassandra:Alter: [UpdateKeyspace, UpdateTable]
  cassandra:Create: [CreateKeyspace, CreateTable, CreateType]
  cassandra:Drop: [DeleteKeyspace, DeleteTable, DeleteType]
  cassandra:Restore: [RestoreTable]
  cassandra:Select: [
    GetKeyspace, GetTable, GetTableAutoScalingSettings, GetType, ListKeyspaces, ListTables, ListTagsForResource,
    ListTypes
  ]
kms:
  kms:ReEncryptFrom: [ReEncrypt]
  kms:ReEncryptTo: [ReEncrypt]
lambda:
  lambda:GetLayerVersion: [GetLayerVersionByArn]
  lambda:InvokeFunction: [Invoke, InvokeWithResponseStream]
redshiftdata:
  redshift-data:GetStatementResult: [GetStatementResultV2]
resourceexplorer2:
  resource-explorer-2:Search: [ListResources]
s3:
  s3-object-lambda:WriteGetObjectResponse: [WriteGetObjectResponse]
  s3:DeleteObject: [DeleteObjects]
  s3:GetAccelerateConfiguration: [GetBucketAccelerateConfiguration]
  s3:GetAnalyticsConfiguration: [GetBucketAnalyticsConfiguration, ListBucketAnalyticsConfigurations]
  s3:GetBucketNotification: [GetBucketNotificationConfiguration]
  s3:GetBucketObjectLockConfiguration: [GetObjectLockConfiguration]
  s3:GetBucketPublicAccessBlock: [GetPublicAccessBlock]
  s3:GetEncryptionConfiguration: [GetBucketEncryption]
  s3:GetIntelligentTieringConfiguration: [
    GetBucketIntelligentTieringConfiguration, ListBucketIntelligentTieringConfigurations
  ]
  s3:GetInventoryConfiguration: [GetBucketInventoryConfiguration, ListBucketInventoryConfigurations]
  s3:GetLifecycleConfiguration: [GetBucketLifecycle, GetBucketLifecycleConfiguration]
  s3:GetMetricsConfiguration: [GetBucketMetricsConfiguration, ListBucketMetricsConfigurations]
  s3:GetObject: [CopyObject, GetObjectAttributes, HeadObject, SelectObjectContent, UploadPartCopy]
  s3:GetReplicationConfiguration: [GetBucketReplication]
  s3:ListAllMyBuckets: [ListBuckets]
  s3:ListBucket: [HeadBucket, ListObjects, ListObjectsV2]
  s3:ListBucketMultipartUploads: [ListMultipartUploads]
  s3:ListBucketVersions: [ListObjectVersions]
  s3:ListMultipartUploadParts: [ListParts]
  s3:PutAccelerateConfiguration: [PutBucketAccelerateConfiguration]
  s3:PutAnalyticsConfiguration: [DeleteBucketAnalyticsConfiguration, PutBucketAnalyticsConfiguration]
  s3:PutBucketCORS: [DeleteBucketCors]
  s3:PutBucketNotification: [PutBucketNotificationConfiguration]
  s3:PutBucketObjectLockConfiguration: [PutObjectLockConfiguration]
  s3:PutBucketOwnershipControls: [DeleteBucketOwnershipControls]
  s3:PutBucketPublicAccessBlock: [DeletePublicAccessBlock, PutPublicAccessBlock]
  s3:PutBucketTagging: [DeleteBucketTagging]
  s3:PutEncryptionConfiguration: [DeleteBucketEncryption, PutBucketEncryption]
  s3:PutIntelligentTieringConfiguration: [
    DeleteBucketIntelligentTieringConfiguration, PutBucketIntelligentTieringConfiguration
  ]
  s3:PutInventoryConfiguration: [DeleteBucketInventoryConfiguration, PutBucketInventoryConfiguration]
  s3:PutLifecycleConfiguration: [DeleteBucketLifecycle, PutBucketLifecycle, PutBucketLifecycleConfiguration]
  s3:PutMetricsConfiguration: [DeleteBucketMetricsConfiguration, PutBucketMetricsConfiguration]
  s3:PutObject: [CompleteMultipartUpload, CopyObject, CreateMultipartUpload, UploadPart, UploadPartCopy]
  s3:PutReplicationConfiguration: [DeleteBucketReplication, PutBucketReplication]
  s3express:CreateSession: [CreateSession, RenameObject]
  s3express:ListAllMyDirectoryBuckets: [ListDirectoryBuckets]
s3control:
  s3-outposts:CreateBucket: [CreateBucket]
  s3-outposts:DeleteBucket: [DeleteBucket]
  s3-outposts:DeleteBucketPolicy: [DeleteBucketPolicy]
  s3-outposts:GetBucket: [GetBucket]
  s3-outposts:GetBucketPolicy: [GetBucketPolicy]
  s3-outposts:GetBucketTagging: [GetBucketTagging]
  s3-outposts:GetBucketVersioning: [GetBucketVersioning]
  s3-outposts:GetLifecycleConfiguration: [GetBucketLifecycleConfiguration]
  s3-outposts:GetReplicationConfiguration: [GetBucketReplication]
  s3-outposts:ListRegionalBuckets: [ListRegionalBuckets]
  s3-outposts:PutBucketPolicy: [PutBucketPolicy]
  s3-outposts:PutBucketTagging: [DeleteBucketTagging, PutBucketTagging]
  s3-outposts:PutBucketVersioning: [PutBucketVersioning]
  s3-outposts:PutLifecycleConfiguration: [DeleteBucketLifecycleConfiguration, PutBucketLifecycleConfiguration]
  s3-outposts:PutReplicationConfiguration: [DeleteBucketReplication, PutBucketReplication]
  s3:GetAccountPublicAccessBlock: [GetPublicAccessBlock]
  s3:PutAccountPublicAccessBlock: [DeletePublicAccessBlock, PutPublicAccessBlock]
  s3express:DeleteAccessPointScope: [DeleteAccessPointScope]
  s3express:GetAccessPointScope: [GetAccessPointScope]
  s3express:ListAccessPointsForDirectoryBuckets: [ListAccessPointsForDirectoryBuckets]
  s3express:PutAccessPointScope: [PutAccessPointScope]
securityhub:
  securityhub:BatchUpdateFindings: [BatchUpdateFindingsV2]
  securityhub:GetFindings: [GetFindingsV2]
signin:
  none: [CreateOAuth2Token, CreateOAuth2TokenWithTokenExchange]
sns:
  sns:Publish: [PublishBatch]
sqs:
  sqs:ChangeMessageVisibility: [ChangeMessageVisibilityBatch]
  sqs:DeleteMessage: [DeleteMessageBatch]
  sqs:SendMessage: [SendMessageBatch]
sso:
  none: [GetRoleCredentials, ListAccountRoles, ListAccounts, Logout]
ssooidc:
  none: [CreateToken, RegisterClient, StartDeviceAuthorization]
sts:
  none: [AssumeRoleWithSAML, AssumeRoleWithWebIdentity, GetCallerIdentity, GetSessionToken]
timestreamquery:
  timestream:Select: [Query]
verifiedpermissions:
  verifiedpermissions:GetPolicy: [BatchGetPolicy]
  verifiedpermissions:IsAuthorized: [BatchIsAuthorized]
  verifiedpermissions:IsAuthorizedWithToken: [BatchIsAuthorizedWithToken]
vpclattice:
  vpc-lattice:UpdateRule: [BatchUpdateRule]
