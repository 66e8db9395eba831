// Package v1 defines the SnapshotSchedule resource.
package v1

import (
	"slices"

	"github.com/awslabs/operatorpkg/status"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	// OwnerTag marks the snapshots of one cluster.
	OwnerTag = "snapshotter.example.com/owner"

	ConditionVolumesFound = "VolumesFound"
)

type SnapshotSchedule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              Spec   `json:"spec"`
	Status            Status `json:"status,omitempty"`
}

type Spec struct {
	// VolumeTag selects the volumes that have a tag with this key.
	VolumeTag string `json:"volumeTag"`
	// ShareWith are the AWS accounts that may restore the snapshots.
	ShareWith []string `json:"shareWith,omitempty"`
}

type Status struct {
	Conditions []status.Condition `json:"conditions,omitempty"`
}

type SnapshotScheduleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SnapshotSchedule `json:"items"`
}

func (s *SnapshotSchedule) StatusConditions() status.ConditionSet {
	return status.NewReadyConditions(ConditionVolumesFound).For(s)
}

func (s *SnapshotSchedule) GetConditions() []status.Condition { return s.Status.Conditions }

func (s *SnapshotSchedule) SetConditions(all []status.Condition) { s.Status.Conditions = all }

func (s *SnapshotSchedule) DeepCopy() *SnapshotSchedule {
	return &SnapshotSchedule{
		TypeMeta:   s.TypeMeta,
		ObjectMeta: *s.ObjectMeta.DeepCopy(),
		Spec:       Spec{VolumeTag: s.Spec.VolumeTag, ShareWith: slices.Clone(s.Spec.ShareWith)},
		Status:     Status{Conditions: slices.Clone(s.Status.Conditions)},
	}
}

func (s *SnapshotSchedule) DeepCopyObject() runtime.Object { return s.DeepCopy() }

func (l *SnapshotScheduleList) DeepCopyObject() runtime.Object {
	out := &SnapshotScheduleList{TypeMeta: l.TypeMeta, ListMeta: *l.ListMeta.DeepCopy()}
	for i := range l.Items {
		out.Items = append(out.Items, *l.Items[i].DeepCopy())
	}
	return out
}

func AddToScheme(scheme *runtime.Scheme) {
	version := schema.GroupVersion{Group: "snapshotter.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &SnapshotSchedule{}, &SnapshotScheduleList{})
	metav1.AddToGroupVersion(scheme, version)
}
