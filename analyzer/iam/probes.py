"""The authorizations that one deployment's requests set off.

Each use, and each call that implies an action, is spelt out once for every resource of the user's that feeds its
input, and once for every type of AWS resource that it touches. An existing resource has the tags of the requests that
create its type. What the source leaves open becomes a choice among options or a doubt, and is never guessed.

Not seen: tags that others add, and resources that an earlier version created.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct, json
from msgspec.structs import replace

from analyzer.aws.catalog import entry_of
from analyzer.aws.implied import PASS_ROLE, REQUEST_TAG, role_field, sets_field, tagging_action
from analyzer.aws.resources import COMMERCIAL, partition_of, resource_facts, service_of, touches
from analyzer.deployment.atoms import holds
from analyzer.deployment.model import Deployment, Resource
from analyzer.deployment.needs import Need
from analyzer.iam.access import Access, Tags
from analyzer.iam.arns import Named, Namer
from analyzer.iam.inputs import combined, is_users_own, spellings, subjects_of, tags_of, with_presence
from analyzer.iam.matching import Hole
from analyzer.iam.outcome import NO, YES, Doubt, Outcome, some, undecided
from analyzer.iam.place import Place
from analyzer.iam.policy import ACCOUNT, REGION, Text
from analyzer.manifest.gate import Gate
from analyzer.manifest.model import Assumption, Use
from analyzer.manifest.request import Request, Tagging

_Keys = tuple[tuple[str, Text | None], ...]


class Probe(Struct, frozen=True):
    """One authorization, for which AWS sees one of `options`."""

    options: tuple[Access, ...]
    use: Use
    caller: str
    """The action that the code calls."""
    happens: Outcome = YES
    assumption: Assumption | None = None
    """What brings this type of resource in."""
    owner: str = ""
    """The user's resource that it is sent for."""

    @property
    def action(self) -> str:
        return self.options[0].action

    @property
    def resource_types(self) -> list[str]:
        """Several when the source does not say which the request names."""
        return list(dict.fromkeys(option.resource_type for option in self.options))


class _Call(NamedTuple):
    action: str
    caller: str
    use: Use


def probes_of(deployment: Deployment, needs: Iterable[Need], place: Place) -> dict[str, list[Probe]]:
    """For each needed action."""
    manifest = deployment.manifest
    calls = []
    for need in needs:
        calls += [_Call(need.action, need.action, use) for use in need.uses]
        for implied in need.implied_by:
            uses = manifest.actions[implied.action].uses if implied.action in manifest.actions else ()
            calls += [_Call(need.action, implied.action, use) for use in uses if use.site == implied.site]
    kinds = {subject.kind for call in calls for subject in subjects_of(call.use.request)}
    deployment = _without_repeats(deployment, kinds, [call.use.gate for call in calls])
    owners = [(f"{each.kind} {each.name}", deployment.only(each)) for each in deployment.given if each.kind in kinds]
    found: dict[str, dict[object, Probe]] = {}
    for owner, narrowed in owners or [("", deployment)]:
        possible = {gate: narrowed.evaluate(gate).possible for gate in {call.use.gate for call in calls}}
        live = [call for call in calls if possible[call.use.gate]]
        builder = _Builder(narrowed, place, live)
        built: dict[tuple[str, str, bytes], list[Probe]] = {}
        for call in live:
            same_request = (call.action, call.caller, json.encode(call.use.request))
            if same_request not in built:
                built[same_request] = list(builder.probes(call))
            for probe in built[same_request]:
                key = (probe.options, probe.happens, id(call.use))
                probes = found.setdefault(call.action, {})
                # What several resources send alike is not the fault of any one.
                probes[key] = replace(probe, use=call.use, owner="" if key in probes else owner)
    return {action: list(probes.values()) for action, probes in found.items()}


def _without_repeats(deployment: Deployment, kept: Collection[str], gates: Iterable[Gate]) -> Deployment:
    """With one resource standing for all that the gates cannot tell apart, except of the `kept` kinds."""
    every_gate = {*gates, *(each.only_if for each in deployment.manifest.assumptions)}
    atoms = {atom for gate in every_gate for term in gate.any_of for atom in term}
    distinct: dict[object, Resource] = {}
    for index, each in enumerate(deployment.given):
        truths = (holds(atom, each.body) for atom in atoms if atom.subject.kind == each.kind)
        distinct.setdefault(index if each.kind in kept else (each.kind, *truths), each)
    return replace(deployment, given=tuple(distinct.values()))


def resource_assumptions(deployment: Deployment) -> list[Assumption]:
    """One with no alternative left names settings that this version lacks, and so proves nothing."""
    return [each for each in deployment.manifest.assumptions if each.resource_type and each.only_if.any_of]


class _Builder:
    def __init__(self, deployment: Deployment, place: Place, calls: Sequence[_Call]) -> None:
        self.deployment = deployment
        self.place = place
        self.facts = resource_facts()
        self.namer = Namer(deployment, place, self._requests_of)
        self.requests: dict[str, list[Request]] = {}
        for call in calls:
            if call.action == call.caller and call.use.request not in self.requests.setdefault(call.action, []):
                self.requests[call.action].append(call.use.request)
        self._assumptions = resource_assumptions(deployment)
        self._verdicts = {each.name: deployment.evaluate(each.only_if) for each in self._assumptions}
        self._tags: dict[int, Tags] = {}
        self._existing: dict[tuple[str, str], list[Tags]] = {}

    def probes(self, call: _Call) -> Iterator[Probe]:
        if call.action == call.caller or call.action == self.facts.template.launch:
            return self._on_resources(call, call.use.request)
        if call.action == PASS_ROLE:
            return self._passing_role(call)
        if call.action == tagging_action(call.caller):
            return self._tagging_on_create(call)
        return self._on_resources(call, replace(call.use.request, taggings=()))

    def _created_tags(self, service: str, resource_type: str) -> list[Tags]:
        ways = (
            self._tags_on(self._taggings(action, request), resource_type, touches(action).always)
            for action, requests in self.requests.items()
            if service_of(action) == service and tagging_action(action)
            for request in requests
        )
        return list(dict.fromkeys(tags for tags in ways if tags is not None))

    def _requests_of(self, action: str) -> Sequence[Request]:
        return self.requests.get(action, ())

    def _on_resources(self, call: _Call, request: Request) -> Iterator[Probe]:
        touched = touches(call.action)
        taggings = self._taggings(call.action, request)
        types = dict.fromkeys(touched.always, YES)
        for name, fields in touched.optional.items():
            types[name] = self._brought_in(call.action, request, fields, name)
        entry = entry_of(call.action)
        for name in (each.name for each in (entry.resource_types if entry else ())):
            if name not in touched.always and (named := [each for each in taggings if each.resource_type == name]):
                types[name] = _is_tagged(named, name)
        for name, happens in types.items():
            yield from self._gated(call, name, happens, self._groups(call, request, name, taggings))
        if touched.one_of:
            stated = [each.resource_type for each in self._assumptions if each.action == call.action]
            names = [name for name in touched.one_of if name in stated] or touched.one_of
            groups = [group for name in names for group in self._groups(call, request, name, taggings)]
            options = tuple(option for group in groups for option in group)
            yield Probe(options, call.use, call.caller)
        elif not types:
            is_star = service_of(call.action) in self.facts.star_only
            arn: Text = ("*",) if is_star else (Hole("the resource that AWS names"),)
            tags = self._sent_tags(call.action, request, "", taggings)
            options = tuple(Access(call.action, arn, "", tags, keys=keys) for keys in self._keys(call.action, request))
            yield Probe(options, call.use, call.caller)

    def _groups(self, call: _Call, request: Request, name: str, taggings: Sequence[Tagging]) -> list[list[Access]]:
        service = service_of(call.action)
        sent = self._sent_tags(call.action, request, name, taggings)
        existing = [self._tags_while_created(service, sent)] if _creates(call.action, name) else None
        return _grouped(
            self.namer.arns(service, name, request),
            [
                Access(call.action, (), name, sent, held, (*keys, (f"{service}:createaction", None)))
                for held in existing or self._existing_tags(service, name)
                for keys in self._keys(call.action, request)
            ],
        )

    def _tagging_on_create(self, call: _Call) -> Iterator[Probe]:
        request, service, launch = call.use.request, service_of(call.action), self.facts.template.launch
        own = self._taggings(call.caller, request)
        launched = self._taggings(launch, request) if sets_field(request, self.facts.template.named_by) else []
        touched = touches(call.caller)
        created = [name for name in touched.always if _creates(call.caller, name)]
        taggings = [*own, *launched]
        for name in dict.fromkeys(name for each in taggings for name in _types_tagged(each, created)) or created:
            named = [each for each in taggings if name in _types_tagged(each, created)]
            sent = self._sent_tags(call.caller, request, name, taggings)
            creators = [call.caller] if not named or any(each in own for each in named) else []
            creators += [launch] if launched and (not creators or name in touches(launch).always) else []
            options = [
                Access(
                    call.action,
                    (),
                    name,
                    sent,
                    self._tags_while_created(service, sent),
                    (*keys, (f"{service}:createaction", (creator.partition(":")[2],))),
                )
                for creator in dict.fromkeys(creators)
                for keys in self._keys(call.action, request)
            ]
            groups = _grouped(self.namer.arns(service, name, request), options)
            yield from self._gated(call, name, _is_tagged(named, name), groups)

    def _passing_role(self, call: _Call) -> Iterator[Probe]:
        request, roles = call.use.request, self.facts.instance_roles
        arns = self.namer.values(request, [role_field(call.caller, request) or ""])
        receivers: list[_Keys] = [()]
        if not arns and service_of(call.caller) in roles.services:
            adding = [request] if call.caller == roles.added_by else self._requests_of(roles.added_by)
            arns = [arn for each in adding for arn in self.namer.arns("iam", "role", each)]
            names = roles.passed_to.get(self.place.partition or COMMERCIAL, roles.passed_to[COMMERCIAL])
            receivers = [(("iam:passedtoservice", (name,)),) for name in names]
        held = Tags(more=(Hole("the tags of the role"),))
        for receiver in receivers:
            options = [
                Access(call.action, (), "role", resource_tags=held, keys=(*keys, *receiver))
                for keys in self._keys(call.caller, request)
            ]
            for group in _grouped(arns or self.namer.arns("iam", "role", Request()), options):
                yield Probe(tuple(group), call.use, call.caller)

    def _gated(self, call: _Call, name: str, happens: Outcome, groups: list[list[Access]]) -> Iterator[Probe]:
        assumption = next((each for each in self._assumptions if each.resource_type == name and not each.action), None)
        if assumption and happens.value is not False:
            verdict = self._verdicts[assumption.name]
            is_open = undecided(Doubt("config", f"whether {assumption.only_if.text}"))
            happens = YES if verdict.holds else is_open if verdict.possible else NO
        if happens.value is not False:
            yield from (Probe(tuple(group), call.use, call.caller, happens, assumption) for group in groups)

    def _templates(self, action: str, request: Request) -> Sequence[Request]:
        """The requests that create the launch templates which this one names."""
        template = self.facts.template
        names_one = not request.complete or sets_field(request, template.named_by)
        return self._requests_of(template.created_by) if action == template.launch and names_one else ()

    def _taggings(self, action: str, request: Request) -> list[Tagging]:
        """Those that apply when the request is authorized as `action`."""
        data = f"{self.facts.template.data}."
        inherited = [each for made in self._templates(action, request) for each in made.taggings]
        own = [each for each in request.taggings if not each.field.startswith(data)]
        return own + [each for each in inherited if each.field.startswith(data)]

    def _brought_in(self, action: str, request: Request, fields: Sequence[str], name: str) -> Outcome:
        """Whether the request, or a launch template that it names, sets one of the fields."""
        perhaps = undecided(Doubt("run-time", f"whether a request names a {name}"))
        inherited = [f"{self.facts.template.data}.{field}" for field in fields]
        outcomes = []
        for each, paths in [(request, fields), *((made, inherited) for made in self._templates(action, request))]:
            values = [pieces for path in paths for pieces in each.fields.get(path, ())]
            if values and all(map(is_users_own, values)):
                spelt = [value for pieces in values for value in spellings(self.deployment, pieces, name) if value]
                outcomes += [_is_given(value) for value in spelt]
            elif sets_field(each, paths):
                outcomes.append(YES if name in self.facts.never_blank else perhaps)
            elif not each.complete:
                outcomes.append(perhaps)
        return some(outcomes)

    def _tags_on(self, taggings: Sequence[Tagging], name: str, own_types: Sequence[str]) -> Tags | None:
        named = [each for each in taggings if name in _types_tagged(each, own_types)]
        for each in named:
            if id(each) not in self._tags:
                self._tags[id(each)] = tags_of(self.deployment, each, self.place.text(REGION))
        return combined(self._tags[id(each)] for each in named) if named else None

    def _sent_tags(self, action: str, request: Request, name: str, taggings: Sequence[Tagging]) -> Tags:
        if (tags := self._tags_on(taggings, name, [name])) is not None:
            return tags
        unseen = not request.complete or not all(made.complete for made in self._templates(action, request))
        return Tags(more=(Hole("the request's tags"),)) if unseen and _takes_tags(action, name) else Tags()

    def _tags_while_created(self, service: str, sent: Tags) -> Tags:
        """Most services show a new resource as having its tags already. EC2 does not say that it does."""
        return with_presence(sent, always=False) if service in self.facts.exact else sent

    def _existing_tags(self, service: str, name: str) -> list[Tags]:
        if (service, name) not in self._existing:
            later = [
                with_presence(tags, always=False)
                for action, requests in self.requests.items()
                if service_of(action) == service and _only_tags(action) and self._may_tag(action, name)
                for request in requests
                for tags in [self._sent_tags(action, request, name, request.taggings)]
            ]
            ways = [combined([tags, *later]) for tags in self._created_tags(service, name)]
            self._existing[service, name] = ways or [Tags(more=(Hole(f"the tags of the {name}"),))]
        return self._existing[service, name]

    def _may_tag(self, action: str, name: str) -> bool:
        stated = [each.resource_type for each in self._assumptions if each.action == action]
        return name in (stated or (*touches(action).always, *touches(action).one_of))

    def _keys(self, action: str, request: Request) -> list[_Keys]:
        """The condition keys that every request has, for each region that it may go to."""
        service, partition = service_of(action), self.place.partition
        regions = [(each,) for each in request.regions if partition in (None, partition_of(each))]
        chosen: Sequence[Text] = regions or [(each,) for each in request.regions] or [self.place.text(REGION)]
        if service in self.facts.global_regions and partition in (None, COMMERCIAL):
            chosen = [(self.facts.global_regions[service],)]
        always: _Keys = (("aws:principalaccount", self.place.text(ACCOUNT)), ("aws:securetransport", ("true",)))
        return [(("aws:requestedregion", region), ("ec2:region", region), *always) for region in chosen]


def _grouped(arns: Sequence[Named], options: Sequence[Access]) -> list[list[Access]]:
    """A group of options for each ARN that is sure to be named, and one for all the others."""
    groups = [[arn.text] for arn in arns if arn.is_sure] + [[arn.text for arn in arns if not arn.is_sure]]
    return [
        [replace(option, resource=arn) for arn in dict.fromkeys(group) for option in options]
        for group in groups
        if group
    ]


def _types_tagged(tagging: Tagging, own_types: Sequence[str]) -> Sequence[str]:
    return [tagging.resource_type] if tagging.resource_type else own_types


def _is_tagged(taggings: Sequence[Tagging], name: str) -> Outcome:
    is_sure = any(each.always for each in taggings)
    return YES if is_sure else undecided(Doubt("run-time", f"whether a request tags a {name}"))


def _is_given(value: Text) -> Outcome:
    holes = [piece for piece in value if isinstance(piece, Hole)]
    return undecided(Doubt(holes[0].source, f"whether {holes[0].name} is set")) if len(holes) == len(value) else YES


def _takes_tags(action: str, name: str) -> bool:
    entry = entry_of(action)
    if entry is None or REQUEST_TAG in entry.condition_keys:
        return True
    return any(each.name == name and REQUEST_TAG in each.condition_keys for each in entry.resource_types)


def _creates(action: str, name: str) -> bool:
    return tagging_action(action) is not None and _takes_tags(action, name)


def _only_tags(action: str) -> bool:
    entry = entry_of(action)
    return entry is not None and entry.access_level.startswith("Tagging") and entry.takes(REQUEST_TAG)
