module example.com/snapshotter

go 1.25.0

require (
	github.com/aws/aws-sdk-go-v2 v1.42.1
	github.com/aws/aws-sdk-go-v2/config v1.32.27
	github.com/aws/aws-sdk-go-v2/service/ec2 v1.311.0
	github.com/aws/aws-sdk-go-v2/service/eks v1.88.1
	github.com/aws/aws-sdk-go-v2/service/sns v1.31.3
	github.com/aws/smithy-go v1.27.3
	github.com/awslabs/operatorpkg v0.0.0-20260217224511-7a138650b2d1
	k8s.io/apimachinery v0.35.3
	sigs.k8s.io/controller-runtime v0.23.1
)
