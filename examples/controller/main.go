// Snapshotter takes EBS snapshots on a schedule, and prunes the old ones.
package main

import (
	"context"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	v1 "example.com/snapshotter/api/v1"
	"example.com/snapshotter/internal/notify"
	"example.com/snapshotter/internal/options"
	"example.com/snapshotter/internal/prune"
	"example.com/snapshotter/internal/schedule"
)

type controller interface {
	Register(ctrl.Manager) error
}

func main() {
	ctrl.SetLogger(zap.New())
	if err := run(ctrl.SetupSignalHandler(), options.Parse()); err != nil {
		ctrl.Log.Error(err, "exiting")
		os.Exit(1)
	}
}

func run(ctx context.Context, opts *options.Options) error {
	cfg, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return err
	}
	described, err := eks.NewFromConfig(cfg).DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &opts.ClusterName})
	if err != nil {
		return err
	}
	owner := aws.ToString(described.Cluster.Arn)

	scheme := runtime.NewScheme()
	v1.AddToScheme(scheme)
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{Scheme: scheme})
	if err != nil {
		return err
	}

	ec2api := ec2.NewFromConfig(cfg)
	for _, c := range []controller{
		schedule.NewController(manager.GetClient(), ec2api, notify.New(cfg, opts.Topic), owner),
		prune.NewController(ec2api, owner, opts.Retention, opts.Archive),
	} {
		if err := c.Register(manager); err != nil {
			return err
		}
	}
	return manager.Start(ctx)
}
