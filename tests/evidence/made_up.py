"""Two releases of a made-up controller, and the parts to build others from."""

from msgspec.structs import replace

from analyzer.manifest.gate import Atom, Gate, Subject
from analyzer.manifest.location import Location
from analyzer.manifest.model import (
    Action,
    Assumption,
    Denial,
    Generator,
    Hop,
    Implication,
    Kind,
    Manifest,
    Root,
    Setting,
    Source,
    Use,
    Write,
)
from analyzer.manifest.published import PublishedPolicy, PublishedStatement
from analyzer.manifest.store import dump_manifest
from analyzer.manifest.wording import gate_text

REPO = "https://example.com/w"


def at(file, line):
    return Location(file, line, f"{REPO}/blob/0123/{file}#L{line}")


SETTINGS = {
    "queue": Setting("string", "", at("options.go", 1), flag="queue", env="QUEUE", helm="settings.queue"),
    "shift": Setting("bool", False, at("options.go", 2), flag="shift"),
    "prices": Setting("bool", True, at("options.go", 3), flag="prices"),
}
QUEUE, SHIFT, PRICES = (Atom(Subject(name), at=(at("main.go", 10 + n),)) for n, name in enumerate(SETTINGS))
GROUP = Atom(Subject(kind="Machine", path=("spec", "group")), at=(at("group.go", 5),))


def gate(*terms):
    return Gate(gate_text(terms, SETTINGS), tuple(map(tuple, terms)))


def use(root, operation, effect="retries", when=(), *, line=20, interval=None, unlocks=(), **denial):
    package = root.partition(".")[0]
    site = at("aws.go", line)
    hops = [(at(f"{package}.go", 7), f"{root}.Reconcile"), (site, f"aws.Provider.{operation}")]
    path = tuple(Hop(p.file, p.line, p.url, function=f"example.com/w/{name}", edge="static") for p, name in hops)
    name = root if root == "startup" else f"example.com/w/{root}"
    on_denied = Denial(effect, at(f"{package}.go", 9), **denial)
    return Use(name, site, operation, path, gate(when), on_denied, interval, unlocks=unlocks)


def action(*uses, level="List", implied_by=()):
    terms = dict.fromkeys(term for each in (*uses, *implied_by) for term in each.gate.any_of)
    return Action(level, gate(*terms), implied_by, uses)


def manifest(ref, actions, **more):
    roots = {
        each.root: Root("controller", at("main.go", 1), at("main.go", 30), gate(()), each.interval_seconds)
        for found in actions.values()
        for each in found.uses
        if each.root != "startup"
    }
    made = Manifest(1, Generator("0", "0"), Source(REPO, ref, "0123", "widget"), actions, (), roots, SETTINGS)
    return replace(made, kinds={"Machine": Kind("example.com/v1")}, **more)


def stored(directory, made, name=None):
    path = directory / f"{name or made.source.ref}.json"
    path.write_bytes(dump_manifest(made))
    return path


def published(actions, *resources):
    statement = PublishedStatement(
        document="Policy", line=8, sid="Launch", effect="Allow", actions=actions, resources=resources
    )
    return PublishedPolicy(at("policy.yaml", 3), (), (), (statement,))


_LAUNCH = use("machines.Controller", "RunInstances", line=21)
_KEPT = {
    "ec2:RunInstances": action(_LAUNCH, level="Write"),
    "iam:PassRole": action(
        level="Write", implied_by=(Implication("ec2:RunInstances", _LAUNCH.site, "it passes a role", _LAUNCH.gate),)
    ),
}

OLD = manifest(
    "v1.0.0",
    {
        **_KEPT,
        "ec2:DescribeSubnets": action(use("machines.Controller", "DescribeSubnets")),
        "ec2:DescribeVpcs": action(use("machines.Controller", "DescribeVpcs", line=22)),
        "sqs:ReceiveMessage": action(use("events.Controller", "ReceiveMessage", when=[QUEUE], line=23)),
    },
    published_policy=published(("ec2:RunInstances",), "arn:aws:ec2:*:*:instance/*"),
)

NEW = manifest(
    "v1.1.0",
    {
        **_KEPT,
        "ec2:DescribeInstanceStatus": action(
            use(
                "health.Controller",
                "DescribeInstanceStatus",
                "stops",
                line=24,
                interval=60,
                unlocks=(Write("kubernetes", "delete", "Machine", at("health.go", 40)),),
                log=at("health.go", 8),
                logged=True,
            )
        ),
        "ec2:DescribePlacementGroups": action(
            use(
                "machines.Controller",
                "DescribePlacementGroups",
                "not-ready",
                [GROUP],
                line=25,
                condition="GroupReady",
                kind="Machine",
            ),
            *(use(f"{name}.Controller", "DescribePlacementGroups", "tolerated", [GROUP], line=25) for name in "abcde"),
        ),
        "arc-zonal-shift:GetManagedResource": action(
            use("startup", "GetManagedResource", "crash", [SHIFT], line=26), level="Read"
        ),
        "ec2:DescribeSubnets": action(
            use("machines.Controller", "DescribeSubnets"), use("startup", "DescribeSubnets", "crash")
        ),
        "sqs:ReceiveMessage": OLD.actions["sqs:ReceiveMessage"],
    },
    assumptions=(
        Assumption(
            "groups", "A launch names a group only if asked.", gate([GROUP]), at("group.go", 1), None, "placement-group"
        ),
    ),
    published_policy=published(
        ("ec2:RunInstances",), "arn:aws:ec2:*:*:instance/*", "arn:aws:ec2:*:*:placement-group/*"
    ),
)

MACHINE = "apiVersion: example.com/v1\nkind: Machine\nmetadata: {name: plain}\nspec: {}\n"
