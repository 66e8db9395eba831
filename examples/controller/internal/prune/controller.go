// Package prune deletes or archives expired snapshots, once an hour.
package prune

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"
	"github.com/awslabs/operatorpkg/reconciler"
	"github.com/awslabs/operatorpkg/singleton"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "example.com/snapshotter/api/v1"
)

type Controller struct {
	ec2api      *ec2.Client
	owner       string
	retention   time.Duration
	keepExpired bool
}

func NewController(ec2api *ec2.Client, owner string, retention time.Duration, archive bool) *Controller {
	return &Controller{ec2api: ec2api, owner: owner, retention: retention, keepExpired: archive}
}

func (c *Controller) Register(manager ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(manager).
		Named("prune").
		WatchesRawSource(singleton.Source()).
		Complete(singleton.AsReconciler(c))
}

func (c *Controller) Reconcile(ctx context.Context) (reconciler.Result, error) {
	listed, err := c.ec2api.DescribeSnapshots(ctx, &ec2.DescribeSnapshotsInput{
		Filters: []types.Filter{
			{Name: aws.String("tag:" + v1.OwnerTag), Values: []string{c.owner}},
			{Name: aws.String("storage-tier"), Values: []string{"standard"}},
		},
	})
	if isUnauthorized(err) {
		log.FromContext(ctx).Error(err, "not allowed to list snapshots, so none will be pruned")
		return reconciler.Result{}, nil
	}
	if err != nil {
		return reconciler.Result{}, fmt.Errorf("listing snapshots: %w", err)
	}
	for _, snapshot := range listed.Snapshots {
		if time.Since(aws.ToTime(snapshot.StartTime)) < c.retention {
			continue
		}
		if err := c.expire(ctx, snapshot.SnapshotId); err != nil {
			return reconciler.Result{}, fmt.Errorf("expiring a snapshot: %w", err)
		}
	}
	return reconciler.Result{RequeueAfter: time.Hour}, nil
}

func (c *Controller) expire(ctx context.Context, id *string) error {
	if c.keepExpired {
		_, err := c.ec2api.ModifySnapshotTier(ctx, &ec2.ModifySnapshotTierInput{
			SnapshotId:  id,
			StorageTier: types.TargetStorageTierArchive,
		})
		return err
	}
	_, err := c.ec2api.DeleteSnapshot(ctx, &ec2.DeleteSnapshotInput{SnapshotId: id})
	return err
}

func isUnauthorized(err error) bool {
	var apiErr smithy.APIError
	return errors.As(err, &apiErr) && apiErr.ErrorCode() == "UnauthorizedOperation"
}
