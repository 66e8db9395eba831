# The services of the AWS SDKs for Go, v1 and v2, by package name.

# IAM prefix: packages. Any other package has the prefix that is spelt as it is, hyphens aside.
prefixes:
  a4b: [alexaforbusiness]
  aco-automation: [computeoptimizerautomation]
  agent-registry: [agentregistrycontrol]
  aidevops: [devopsagent]
  airflow: [mwaa]
  airflow-serverless: [mwaaserverless]
  aoss: [opensearchserverless]
  apigateway: [apigatewayv2]
  app-integrations: [appintegrationsservice]
  appconfig: [appconfigcloudextension, appconfigdata]
  aps: [amp, prometheusservice]
  aws-marketplace: [
    marketplaceagreement, marketplacecatalog, marketplacedeployment, marketplacediscovery,
    marketplaceentitlementservice, marketplacemetering, marketplacereporting
  ]
  bedrock: [bedrockagent, bedrockagentruntime, bedrockdataautomation, bedrockdataautomationruntime, bedrockruntime]
  bedrock-agentcore: [bedrockagentcorecontrol]
  cases: [connectcases]
  cassandra: [keyspaces, keyspacesstreams]
  ce: [costexplorer]
  chime: [chimesdkidentity, chimesdkmediapipelines, chimesdkmeetings, chimesdkmessaging, chimesdkvoice]
  cloudformation: [cloudcontrol, cloudcontrolapi]
  cloudhsm: [cloudhsmv2]
  cloudsearch: [cloudsearchdomain]
  cloudwatch: [cloudwatchomni]
  cognito-idp: [cognitoidentityprovider]
  config: [configservice]
  connect: [connectcontactlens, connectscheduling]
  connect-campaigns: [connectcampaignsv2]
  cur: [costandusagereportservice]
  databrew: [gluedatabrew]
  discovery: [applicationdiscoveryservice]
  dms: [databasemigrationservice]
  ds: [directoryservice]
  ds-data: [directoryservicedata]
  dynamodb: [dynamodbstreams]
  elasticfilesystem: [efs]
  elasticloadbalancing: [elasticloadbalancingv2, elb, elbv2]
  elasticmapreduce: [emr]
  es: [elasticsearchservice, opensearch, opensearchservice]
  events: [cloudwatchevents, eventbridge, eventbridgev2]
  execute-api: [apigatewaymanagementapi]
  finspace-api: [finspacedata]
  forecast: [forecastquery, forecastqueryservice, forecastservice]
  geo: [location, locationservice]
  grafana: [managedgrafana]
  greengrass: [greengrassv2]
  health-agent: [connecthealth]
  iot: [iotdataplane, iotsecuretunneling]
  iotjobsdata: [iotjobsdataplane]
  ivs: [ivsrealtime]
  kinesisanalytics: [kinesisanalyticsv2]
  kinesisvideo: [
    kinesisvideoarchivedmedia, kinesisvideomedia, kinesisvideosignaling, kinesisvideosignalingchannels,
    kinesisvideowebrtcstorage
  ]
  lambda: [lambdacore, lambdamicrovms, lambdaweb]
  lex: [lexmodelbuildingservice, lexmodelsv2, lexruntimeservice, lexruntimev2]
  logs: [cloudwatchlogs]
  lookoutvision: [lookoutforvision]
  mechanicalturk: [mturk]
  mediastore: [mediastoredata]
  mgh: [migrationhub, migrationhubconfig]
  migrationhub-strategy: [migrationhubstrategyrecommendations]
  mobiletargeting: [pinpoint]
  neptune-db: [neptunedata]
  nimble: [nimblestudio]
  partnercentral: [
    partnercentralaccount, partnercentralanalytics, partnercentralbenefits, partnercentralchannel,
    partnercentralrevenuemeasurement, partnercentralselling
  ]
  payment-cryptography: [paymentcryptographydata]
  personalize: [personalizeevents, personalizeruntime]
  profile: [customerprofiles]
  qldb: [qldbsession]
  rbin: [recyclebin]
  rds: [docdb, neptune]
  rds-data: [rdsdataservice]
  redshift-data: [redshiftdataapiservice]
  refactor-spaces: [migrationhubrefactorspaces]
  resiliencehub: [resiliencehubv2]
  rum: [cloudwatchrum]
  s3: [s3control]
  sagemaker: [
    augmentedairuntime, sagemakera2iruntime, sagemakeredge, sagemakeredgemanager, sagemakerfeaturestoreruntime,
    sagemakergatewayruntime, sagemakerinferencerouterruntime, sagemakerjobruntime, sagemakermetrics, sagemakerruntime,
    sagemakertrainingsessionruntime
  ]
  scn: [supplychain]
  sdb: [simpledb, simpledbv2]
  serverlessrepo: [serverlessapplicationrepository]
  servicecatalog: [appregistry, servicecatalogappregistry]
  ses: [mailmanager, pinpointemail, sesv2]
  signer: [signerdata]
  sms-voice: [pinpointsmsvoice, pinpointsmsvoicev2]
  sso: [ssoadmin]
  sso-oauth: [ssooidc]
  states: [sfn]
  tag: [resourcegroupstaggingapi]
  tax: [taxsettings]
  thinclient: [workspacesthinclient]
  timestream: [timestreamquery, timestreamwrite]
  transcribe: [transcribeservice, transcribestreaming, transcribestreamingservice]
  wisdom: [connectwisdomservice, qconnect]

# The error code of a denial: packages. Any other answers AccessDeniedException.
denial_codes:
  UnauthorizedOperation: [ec2]
  AuthorizationError: [sns]
  AccessDenied: [
    autoscaling, cloudformation, cloudfront, cloudsearch, cloudwatch, docdb, elasticache, elasticbeanstalk,
    elasticloadbalancing, elasticloadbalancingv2, elb, elbv2, iam, neptune, rds, redshift, route53, s3, s3control, ses,
    sqs, sts
  ]
