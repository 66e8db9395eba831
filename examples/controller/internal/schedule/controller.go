// Package schedule takes the snapshots that each SnapshotSchedule asks for.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "example.com/snapshotter/api/v1"
	"example.com/snapshotter/internal/notify"
)

type Controller struct {
	kube     client.Client
	ec2api   *ec2.Client
	notifier notify.Notifier
	owner    string
}

func NewController(kube client.Client, ec2api *ec2.Client, notifier notify.Notifier, owner string) *Controller {
	return &Controller{kube: kube, ec2api: ec2api, notifier: notifier, owner: owner}
}

func (c *Controller) Register(manager ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(manager).
		For(&v1.SnapshotSchedule{}).
		WithEventFilter(predicate.GenerationChangedPredicate{}).
		Complete(reconcile.AsReconciler[*v1.SnapshotSchedule](manager.GetClient(), c))
}

func (c *Controller) Reconcile(ctx context.Context, schedule *v1.SnapshotSchedule) (reconcile.Result, error) {
	volumes, err := c.volumes(ctx, schedule.Spec.VolumeTag)
	if err != nil {
		schedule.StatusConditions().SetFalse(v1.ConditionVolumesFound, "ListFailed", err.Error())
		return reconcile.Result{}, errors.Join(err, c.kube.Status().Update(ctx, schedule))
	}
	schedule.StatusConditions().SetTrue(v1.ConditionVolumesFound)
	if err := c.kube.Status().Update(ctx, schedule); err != nil {
		return reconcile.Result{}, err
	}
	for _, volume := range volumes {
		if err := c.snapshot(ctx, volume.VolumeId, schedule.Spec.ShareWith); err != nil {
			return reconcile.Result{}, err
		}
	}
	return reconcile.Result{RequeueAfter: 24 * time.Hour}, nil
}

func (c *Controller) volumes(ctx context.Context, tag string) ([]types.Volume, error) {
	var found []types.Volume
	pages := ec2.NewDescribeVolumesPaginator(c.ec2api, &ec2.DescribeVolumesInput{
		Filters: []types.Filter{{Name: aws.String("tag-key"), Values: []string{tag}}},
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("listing volumes: %w", err)
		}
		found = append(found, page.Volumes...)
	}
	return found, nil
}

func (c *Controller) snapshot(ctx context.Context, volume *string, accounts []string) error {
	created, err := c.ec2api.CreateSnapshot(ctx, &ec2.CreateSnapshotInput{
		VolumeId: volume,
		TagSpecifications: []types.TagSpecification{{
			ResourceType: types.ResourceTypeSnapshot,
			Tags:         []types.Tag{{Key: aws.String(v1.OwnerTag), Value: &c.owner}},
		}},
	})
	if err != nil {
		return fmt.Errorf("creating a snapshot: %w", err)
	}
	id := aws.ToString(created.SnapshotId)
	if err := c.notifier.Notify(ctx, "created "+id); err != nil {
		log.FromContext(ctx).Error(err, "could not announce a snapshot", "snapshot", id)
	}
	if len(accounts) == 0 {
		return nil
	}
	_, err = c.ec2api.ModifySnapshotAttribute(ctx, &ec2.ModifySnapshotAttributeInput{
		SnapshotId:    &id,
		Attribute:     types.SnapshotAttributeNameCreateVolumePermission,
		OperationType: types.OperationTypeAdd,
		UserIds:       accounts,
	})
	return err
}
