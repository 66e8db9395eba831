# Calls that the SDKs make on the program's behalf. Keys are import paths below the SDK's root, v1's and v2's alike,
# then a constructor or method; each gives a service package and its operations.
(aws/)?credentials/stscreds:
  NewCredentials|NewCredentialsWithClient|NewAssumeRoleProvider|AssumeRoleProvider: [sts, AssumeRole]
  NewWebIdentity.*: [sts, AssumeRoleWithWebIdentity]
service/s3/s3manager(/s3manageriface)?|service/s3/s3crypto|feature/s3/(manager|transfermanager):
  Upload|UploadWithContext|UploadWithIterator|UploadObject|UploadDirectory|PutObject.*: [s3, PutObject, AbortMultipartUpload]
  Download|DownloadWithContext|DownloadWithIterator|DownloadObject|GetObject.*: [s3, GetObject]
  DownloadDirectory: [s3, GetObject, ListObjectsV2]
  Delete: [s3, DeleteObjects]
  NewDeleteListIterator: [s3, ListObjects]
  GetBucketRegion|GetBucketRegionWithClient: [s3, HeadBucket]
feature/rds/auth|service/rds/rdsutils:
  BuildAuthToken: [rdsdb, connect]
# Only the program knows what it signs, so this is reported as an unknown operation.
aws/signer/v4:
  Sign|SignHTTP|SignWithBody|Presign|PresignHTTP: [signer/v4, Sign]
