"""The typed manifest. Its JSON form and JSON Schema follow from these classes."""

from typing import Any, Literal

from msgspec import Struct

from analyzer.manifest.chart import Chart
from analyzer.manifest.gate import Atom, Gate, Scalar, Subject
from analyzer.manifest.location import Location
from analyzer.manifest.published import PublishedPolicy
from analyzer.manifest.request import Request

SCHEMA_VERSION = 1
STARTUP = "startup"

Effect = Literal["crash", "not-ready", "retries", "stops", "unknown", "tolerated"]
EFFECTS: tuple[Effect, ...] = ("crash", "not-ready", "retries", "stops", "unknown", "tolerated")
"""Worst first."""

EdgeKind = Literal["static", "dynamic", "assumed", "handoff"]
GapKind = Literal["parse-error", "unresolved-call", "unknown-operation", "unfollowed-module"]
SettingType = Literal["bool", "string", "int", "float", "duration", "list"]


class Module(Struct, frozen=True):
    """A followed module, at the version that go.mod pins."""

    path: str
    version: str
    repo: str | None
    commit: str | None


class Source(Struct, frozen=True):
    repo: str | None
    ref: str | None
    commit: str | None
    target: str | None = None
    """The profile's name."""
    main: str = ""
    """The main package's import path."""
    modules: tuple[Module, ...] = ()


class Generator(Struct, frozen=True):
    callpath: str
    iamdata: str


class Hop(Location, frozen=True, kw_only=True):
    """A line in `function` that calls the next hop's function, or, in the last hop, the SDK."""

    function: str
    edge: EdgeKind


class Denial(Struct, frozen=True, omit_defaults=True):
    effect: Effect
    at: Location
    """The line that decides the effect."""
    log: Location | None = None
    """The line that logs the error or, failing that, words it."""
    condition: str | None = None
    """For `not-ready`: the status condition that never turns true."""
    kind: str | None = None
    """For `not-ready`: the kind of resource that has the condition."""
    logged: bool = False
    """True when `log` is a line that logs the error, and not one that only words it."""


class Toggle(Struct, frozen=True, omit_defaults=True):
    """A setting or package variable that every way to a write tests."""

    name: str
    """A key of the manifest's `settings`, or a variable with its import path."""
    wanted: bool
    """The write happens only if it is set, or only if it is not. With `equals`: only if it is that, or is not."""
    at: Location
    declared_at: Location | None = None
    """For a variable. It has the wanted value, and the program never changes that."""
    equals: Scalar | None = None

    @property
    def atom(self) -> Atom:
        return Atom(Subject(self.name), "set" if self.equals is None else "equals", self.equals, not self.wanted)


class Write(Struct, frozen=True, omit_defaults=True):
    """A change that the program makes only after a call has succeeded."""

    system: Literal["aws", "kubernetes"]
    verb: str
    """An IAM action, or a Kubernetes verb."""
    kind: str | None
    at: Location
    only_if: tuple[Toggle, ...] = ()


class Holdup(Struct, frozen=True, omit_defaults=True):
    """What one function does about a resource that is not ready."""

    function: str
    at: Location
    """Its test of Ready."""
    skips: bool = False
    """It leaves the resource out of those that it works on."""
    writes: tuple[Write, ...] = ()
    """What it then does not go on to: one write of each verb and kind."""
    condition: str | None = None
    """A condition of another kind that it keeps from being true, which is then not ready either."""
    kind: str | None = None
    log: Location | None = None


class StandIn(Struct, frozen=True):
    """What the program builds, where an action is not needed, in place of an object on the way to it."""

    method: str
    """The one that is called instead, with its import path and type."""
    at: Location
    built_at: Location
    gate: Gate
    """When it is built."""
    is_no_op: bool
    """The method calls and changes nothing."""


class Condition(Struct, frozen=True):
    """A test of run-time state on the path shown. It never makes an action latent."""

    text: str
    at: Location


class Use(Struct, frozen=True):
    """One root reaching one site."""

    root: str
    site: Location
    operation: str
    path: tuple[Hop, ...]
    gate: Gate
    on_denied: Denial
    interval_seconds: int | float | None
    conditions: tuple[Condition, ...] = ()
    unlocks: tuple[Write, ...] = ()
    request: Request = Request()


class Implication(Struct, frozen=True):
    """A call for which AWS demands another action too."""

    action: str
    site: Location
    reason: str
    gate: Gate


class Action(Struct, frozen=True):
    access_level: str | None
    gate: Gate
    """The OR of every use's and every implication's gate."""
    implied_by: tuple[Implication, ...]
    uses: tuple[Use, ...]
    stand_ins: tuple[StandIn, ...] = ()


class Root(Struct, frozen=True):
    kind: Literal["startup", "controller", "handler", "loop"]
    at: Location
    """The function where it starts."""
    registered_at: Location | None
    """Where start-up builds it, or hands it over."""
    gate: Gate
    interval_seconds: int | float | None


class Setting(Struct, frozen=True, omit_defaults=True):
    """A flag, environment variable, ConfigMap key, or an entry in another setting's `key=value,...` list."""

    type: SettingType
    default: Scalar | None
    """Null when the source does not say. Durations are nanoseconds, and an empty list is the empty string."""
    at: Location
    flag: str | None = None
    short: str | None = None
    env: str | None = None
    """The variable that is read when the flag is not given."""
    config_map_key: str | None = None
    entry_of: tuple[str, str] | None = None
    """The setting that holds the list, and this entry's key."""
    helm: str | None = None
    """The dotted path of the chart's value."""
    helm_at: Location | None = None
    """Where values.yaml has it."""


class Kind(Struct, frozen=True, omit_defaults=True):
    """A custom resource that the program reads."""

    api_version: str | None
    created_by_program: bool = False
    defaults: tuple[tuple[tuple[str, ...], Any], ...] = ()
    """The CRD's defaults, by path."""


class Assumption(Struct, frozen=True, omit_defaults=True):
    """A profile's fact that source analysis cannot see: a field is present, or a type of AWS resource is touched,
    only under a gate."""

    name: str
    reason: str
    only_if: Gate
    at: Location
    """The anchor that was found in this version."""
    field: Subject | None = None
    resource_type: str | None = None
    action: str | None = None
    """With `resource_type`: the type that this action's calls act on, where the request gives only an ID."""


class Gap(Struct, frozen=True):
    """Something that could hide an SDK call."""

    kind: GapKind
    at: Location
    reason: str


class Manifest(Struct, frozen=True):
    schema_version: int
    generator: Generator
    source: Source
    actions: dict[str, Action]
    gaps: tuple[Gap, ...]
    roots: dict[str, Root] = {}
    settings: dict[str, Setting] = {}
    all_flags_seen: bool = False
    """True when no unseen library can have registered a flag."""
    kinds: dict[str, Kind] = {}
    assumptions: tuple[Assumption, ...] = ()
    notes: tuple[str, ...] = ()
    """Permissions that turn on the account's state."""
    chart: Chart | None = None
    published_policy: PublishedPolicy | None = None
    while_not_ready: dict[str, tuple[Holdup, ...]] = {}
    """For each kind that a denial can keep from being ready, directly or through another kind."""
