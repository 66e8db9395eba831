"""Edit a copy of Karpenter v1.14.1, and the manifest must follow."""

import re
import subprocess
import tarfile
from io import BytesIO

import pytest

PROVIDER, CORE = "https://github.com/aws/karpenter-provider-aws", "https://github.com/kubernetes-sigs/karpenter"
CONTROLLERS = "pkg/controllers/controllers.go"
STATUS = "ec2:DescribeInstanceStatus"
SWEEPER = """package controllers

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/awslabs/operatorpkg/reconciler"
	"github.com/awslabs/operatorpkg/singleton"
	ctrl "sigs.k8s.io/controller-runtime"
)

type Sweeper struct{ api *ec2.Client }

func (s *Sweeper) Reconcile(ctx context.Context) (reconciler.Result, error) {
	if _, err := s.api.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{}); err != nil {
		return reconciler.Result{}, err
	}
	return reconciler.Result{RequeueAfter: 5 * time.Minute}, nil
}

func (s *Sweeper) Register(_ context.Context, m ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(m).WatchesRawSource(singleton.Source()).Complete(singleton.AsReconciler(s))
}

func newSweeper(cfg ec2.Options) *Sweeper { return &Sweeper{ec2.New(cfg)} }
"""


class Copy:
    def __init__(self, directory, callpath):
        self.directory, self._callpath = directory, callpath

    def replace(self, path, old, new):
        file = self.directory / path
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new, 1))

    def facts(self):
        """Each action's gate, and the root, gate, effect and interval of its uses."""
        result = self._callpath("manifest", self.directory)
        assert (result.status, result.json["gaps"]) == (0, []), result.err
        actions = result.json["actions"].items()
        return {name: (action["gate"]["text"], sorted(map(facts_of, action["uses"]))) for name, action in actions}


def facts_of(use):
    return use["root"].rpartition("/")[2], use["gate"]["text"], use["on_denied"]["effect"], use["interval_seconds"] or 0


@pytest.fixture
def copy(upstream, callpath, tmp_path):
    upstream(CORE)
    repository = upstream(PROVIDER)
    if "://" in repository:
        subprocess.run(["git", "clone", "-q", "--bare", "--depth=1", "-b", "v1.14.1", repository, tmp_path / "git"])
        repository = tmp_path / "git"
    command = ["git", "-C", repository, "archive", "v1.14.1", "go.mod", "cmd", "pkg", "charts/karpenter"]
    with tarfile.open(fileobj=BytesIO(subprocess.run(command, capture_output=True, check=True).stdout)) as archive:
        archive.extractall(tmp_path / "copy", filter="tar")
    return Copy(tmp_path / "copy", callpath)


def test_each_edit_changes_its_own_facts_and_no_others(copy):
    before = copy.facts()
    (copy.directory / "pkg/controllers/sweeper.go").write_text(SWEEPER)
    options = "pkg/operator/options/options.go"
    copy.replace(options, "type Options struct {", "type Options struct {\n\tSweep bool")
    copy.replace(options, "\tfs.IntVar(", '\tfs.BoolVarWithEnv(&o.Sweep, "sweep", "SWEEP", false, "")\n\tfs.IntVar(')
    registration = "if options.FromContext(ctx).Sweep { controllers = append(controllers, newSweeper(anything)) }"
    copy.replace(CONTROLLERS, "\treturn controllers", f"\t{registration}\n\treturn controllers")
    copy.replace(CONTROLLERS, "controllerspricing.NewController(pricingProvider),", "")
    copy.replace(
        CONTROLLERS, 'InterruptionQueue != ""', 'InterruptionQueue != "" && !options.FromContext(ctx).IsolatedVPC'
    )
    status = "pkg/controllers/interruption/instancestatus_controller.go"
    copy.replace(status, "return reconciler.Result{}, nil", "panic(err)")

    after = copy.facts()

    assert after.pop("ec2:DescribeVolumes")[1] == [("controllers.Sweeper", "--sweep is true", "retries", 300)]
    assert before.keys() - after.keys() == {"pricing:GetProducts", "ec2:DescribeSpotPriceHistory"}
    assert after.pop(STATUS)[1] == [("interruption.InstanceStatusController", "always", "crash", 60)]
    for action in ("sqs:DeleteMessage", "sqs:GetQueueUrl", "sqs:ReceiveMessage"):
        assert after.pop(action)[0] == "settings.interruptionQueue is set and settings.isolatedVPC is false"
    assert after == {action: before[action] for action in after}


def test_renaming_functions_and_types_changes_nothing_else(copy):
    before = copy.facts()
    names = (
        "DefaultProvider|NewDefaultProvider|Batcher|NewBatcher|IsUnauthorizedOperationError|IsNotFound(?=\\(err error)"
    )
    names += "|ResolveClusterEndpoint|EnsureAll|Alias(?=\\(\\))|InstanceStatusController|DisableDryRun|EC2API|GetTags"
    for file in copy.directory.rglob("*.go"):
        text = re.sub(rf"\b({names})\b", r"\1Renamed", file.read_text())
        if "karpenter-provider-aws/pkg/errors" in text or file.parent.name == "errors":
            prefix = "awserrors." if 'awserrors "' in text else "errors." if file.parent.name != "errors" else " "
            text = text.replace(f"{prefix}IsNotFound(", f"{prefix}IsNotFoundRenamed(")
        file.write_text(text)

    after = copy.facts()

    assert after.pop(STATUS)[1] == [("interruption.InstanceStatusControllerRenamed", "always", "stops", 60)]
    assert after == {action: facts for action, facts in before.items() if action != STATUS}
