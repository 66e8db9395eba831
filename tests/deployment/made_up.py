"""The manifest of a made-up controller, widget, whose chart is in widget/."""

from pathlib import Path

from analyzer.deployment.chart import read_chart
from analyzer.deployment.unknown import Unknown
from analyzer.manifest.gate import Atom, Gate, Subject
from analyzer.manifest.location import Location
from analyzer.manifest.model import (
    Action,
    Assumption,
    Denial,
    Generator,
    Implication,
    Kind,
    Manifest,
    Setting,
    Source,
    Use,
)
from analyzer.manifest.wording import gate_text
from analyzer.source.directory import DirectoryTree
from analyzer.targets.profile import Profile

WIDGET = Path(__file__).parent / "widget"
AT = Location("main.go", 1, "https://example.com/widget/blob/0123/main.go#L1")


def flag(name, type_name, default, **more):
    return Setting(type_name, default, AT, flag=name, env=name.upper().replace("-", "_"), **more)


SETTINGS = {
    "cluster-name": flag("cluster-name", "string", ""),
    "log-level": flag("log-level", "string", "info"),
    "queue": flag("queue", "string", "", short="q"),
    "isolated": flag("isolated", "bool", False),
    "interval": flag("interval", "duration", 60 * 10**9),
    "workers": flag("workers", "int", 1),
    "group": Setting("list", "", AT, flag="group"),
    "feature-gates": flag("feature-gates", "string", "Reserved=false,Repair=true"),
    "feature-gates.Reserved": Setting("bool", True, AT, entry_of=("feature-gates", "Reserved")),
    "feature-gates.Repair": Setting("bool", False, AT, entry_of=("feature-gates", "Repair")),
}


def setting(name, test="set", value=None, *, negated=False):
    return Atom(Subject(setting=name), test, value, negated)


def field(path, test="set", value=None, *, negated=False, part=None):
    kind, *keys = path.split(".")
    return Atom(Subject(kind=kind, path=tuple(keys), part=part), test, value, negated)


def gate(*terms, settings=SETTINGS):
    return Gate(gate_text(terms, settings), tuple(map(tuple, terms)))


def chart_in(directory, settings=SETTINGS):
    return read_chart(DirectoryTree(str(directory)), Profile(chart=("missing", "chart")), settings)


def widget_manifest():
    chart, settings = chart_in(WIDGET)

    def use(line, term, effect="retries", root="example.com/widget/pkg/machines.Controller", **denial):
        site = Location("main.go", line, f"https://example.com/widget/blob/0123/main.go#L{line}")
        return Use(root, site, "Operation", (), gate(term, settings=settings), Denial(effect, site, **denial), None)

    def action(*uses, implied_by=()):
        terms = [term for each in (*uses, *implied_by) for term in each.gate.any_of]
        return Action("Read", gate(*terms, settings=settings), implied_by, uses)

    terms, role = field("Machine.spec.reservations"), field("Machine.spec.role")
    create = use(60, [role], "not-ready", condition="ProfileReady", kind="Machine")
    actions = {
        "ec2:DescribeSubnets": action(use(10, [], "crash", "startup")),
        "sqs:ReceiveMessage": action(use(20, [setting("queue")], "stops")),
        "pricing:GetProducts": action(use(30, [setting("isolated", negated=True)], "tolerated")),
        "ec2:DescribeCapacityReservations": action(
            use(41, [field("Claim.metadata.labels.reservation", "present")]),
            use(40, [terms, setting("feature-gates.Reserved")], "not-ready", condition="Reserved", kind="Machine"),
        ),
        "iam:CreateInstanceProfile": action(create),
        "iam:TagInstanceProfile": action(
            implied_by=(Implication("iam:CreateInstanceProfile", create.site, "it is sent with tags", create.gate),)
        ),
    }
    assumption = Assumption(
        "reserved-claims",
        "Only a Machine with reservations makes a reserved Claim.",
        gate([terms, setting("feature-gates.Reserved")], settings=settings),
        AT,
        field("Claim.metadata.labels.reservation").subject,
    )
    defaults = ((("spec", "disk"), {}), (("spec", "disk", "size"), 20), (("spec", "ports", "[]", "protocol"), "TCP"))
    return Manifest(
        schema_version=1,
        generator=Generator("0", "0"),
        source=Source("https://example.com/widget", "v1.0.0", "0123", "widget"),
        actions=actions,
        gaps=(),
        settings=settings,
        all_flags_seen=True,
        kinds={
            "Machine": Kind("widget.example.com/v1", defaults=defaults),
            "Claim": Kind("widget.example.com/v1", created_by_program=True),
        },
        assumptions=(assumption,),
        chart=chart,
    )


def machine(spec, name="default", version="v1"):
    return f"apiVersion: widget.example.com/{version}\nkind: Machine\nmetadata: {{name: {name}}}\nspec: {spec}\n"


def workload(container, name="widget"):
    head = f"apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}}}\n"
    return head + f"spec:\n  template:\n    spec:\n      containers:\n      - {container}\n"


def value_of(deployment, name):
    """A setting's one value, or "?" if it is unknown."""
    (value,) = deployment.values(Subject(setting=name))
    return "?" if isinstance(value, Unknown) else value


def warnings_of(deployment):
    return [str(warning) for warning in deployment.warnings]
