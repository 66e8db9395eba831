"""`callpath diff`: what to do first, then why, with the detail folded below."""

from collections.abc import Iterator, Sequence

from analyzer.deployment.needs import Need
from analyzer.evidence.explanation import program_name
from analyzer.evidence.grants import grants_on, rescopings
from analyzer.evidence.upgrade import ResourceType, Upgrade, companions, switching
from analyzer.iam.evaluate import action_matches
from analyzer.manifest.calls import Call, fold, worst_effect
from analyzer.manifest.model import EFFECTS
from analyzer.render.changes import details, gate_lines, headlines, merged, new_effect, tag_line
from analyzer.render.document import (
    Block,
    Bullets,
    Fact,
    Facts,
    Fold,
    Heading,
    Line,
    Paragraph,
    Span,
    Table,
    as_markdown,
    code,
    codes,
    counted,
    listed,
    place,
    strong,
)
from analyzer.render.explain import call_blocks, source_lines
from analyzer.render.facts import (
    Teller,
    Terms,
    assumption_line,
    conditions_of,
    effect_word,
    every,
    gap_line,
    grant_line,
    is_always,
    published_line,
    statement_name,
    write_name,
)
from analyzer.render.findings import configuration_facts, finding_lines, policy_facts
from analyzer.render.limits import within_limit


def diff_markdown(upgrade: Upgrade) -> str:
    return within_limit(upgrade_blocks(upgrade), as_markdown)


def upgrade_blocks(upgrade: Upgrade, *, narrow: bool = False) -> list[Block]:
    """A `narrow` table leaves gates to the sections below it."""
    story = _Story(upgrade, narrow)
    return [Paragraph(story.one_line())] if upgrade.is_uneventful else list(story.blocks())


class _Story:
    def __init__(self, upgrade: Upgrade, is_narrow: bool) -> None:
        self.upgrade, self.is_narrow = upgrade, is_narrow
        self.old, self.new = Teller(upgrade.old.manifest), Teller(upgrade.new.manifest, upgrade.quotes)
        self.needs = upgrade.new.needs
        self.changes = {change.action: change for change in upgrade.comparison.changed}
        self.required = [name for name in upgrade.newly_needed if self.needs[name].need == "required"]
        self.depends = [name for name in upgrade.newly_needed if name not in self.required]
        self.has_gaps = bool(self.new.manifest.gaps)
        self.rescopings = list(rescopings(self.old.manifest, self.new.manifest))

    def one_line(self) -> Line:
        upgrade, comparison = self.upgrade, self.upgrade.comparison
        old, new = code(upgrade.old.version), code(upgrade.new.version)
        line: list[Span | str] = ["No change in permissions from ", old, " to ", new, "."]
        for name, writes in comparison.unlocked.items():
            if self.needs[name].needed:
                verbs = {write_name(write): write.at for write in writes}
                line += [" A grant of ", code(name), " now also leads to "]
                line += [*listed(Span(verb, at=at) for verb, at in verbs.items()), "."]
        if comparison.tags:
            line += [" Tags differ: ", *listed(map(tag_line, comparison.tags), ", "), "."]
        if self.rescopings:
            line += [" Upstream rescoped ", *listed(statement_name(each.grant) for each in self.rescopings), "."]
        if gaps := self.new.manifest.gaps or self.old.manifest.gaps:
            line += [f" {counted(len(gaps), 'gap')} in the analysis could hide one."]
        return line

    def blocks(self) -> Iterator[Block]:
        upgrade = self.upgrade
        name = program_name(self.new.manifest)
        prefix = "" if upgrade.old.version.startswith(name) else f"{name} "
        yield Heading(2, [f"IAM permissions: {prefix}{upgrade.old.version} → {upgrade.new.version}"])
        yield Paragraph(self.summary())
        if rows := list(self.rows()):
            yield Table(["Action", "Access", "Verdict", "Added in", "If denied"], rows)
        if warnings := upgrade.new.deployment.warnings:
            yield Bullets([[strong("Warning:"), f" {each}"] for each in warnings])
        sections = {
            "Errors in your policy": self.policy_errors(),
            "Needed now": self.needed(self.required),
            "Deployment note": self.deployment_note(),
            "Needed if you use it": self.needed(self.depends),
            "Latent: may be left out": self.latent(),
            "New resource types": self.resource_types(),
            "No longer seen" if self.has_gaps else "Can be dropped": self.droppable(),
            "Changes to existing actions": self.changed(),
            "Gaps, which could hide calls": self.gaps(),
            "Upstream's policy": self.upstream(),
            "Basis": self.basis(),
        }
        for heading, section in sections.items():
            if blocks := list(section):
                yield from (Heading(3, [heading]), *blocks)

    def summary(self) -> Line:
        upgrade = self.upgrade
        required, depends = (
            [n for n in names if not upgrade.new.is_named(n)] for names in (self.required, self.depends)
        )
        tasks = [f"Grant {counted(len(required), 'action')} before upgrading."] if required else []
        if upgrade.errors:
            tasks.append(f"The policy has {counted(len(upgrade.errors), 'error')} under {upgrade.new.version}.")
        if depends:
            more = counted(len(depends), "more action" if required else "action")
            tasks.append(f"Grant {more} unless your configuration rules {'them' if depends[1:] else 'it'} out.")
        line: list[Span | str] = [strong(" ".join(tasks) or "No new action to grant.")]
        gone = "no longer seen" if self.has_gaps else "no longer needed"
        for names, state in ((upgrade.latent, "new but latent, and may be left out"), (upgrade.no_longer_needed, gone)):
            line += [f" {counted(len(names), 'action')} {'are' if names[1:] else 'is'} {state}."] if names else []
        if worse := len(upgrade.worsened):
            fatal = [name for name, use in upgrade.worsened.items() if use.on_denied.effect == "crash"]
            line += [f" A denial now does more harm for {counted(worse, 'existing action')}"]
            line += [", and is fatal for ", *codes(fatal), "."] if fatal else ["."]
        if upgrade.comparison.tags and not upgrade.new.review:
            retagged = counted(len(upgrade.comparison.tags), "action")
            line += [f" Requests carry other tags for {retagged}, which a policy's conditions may refuse: check yours."]
        if upgrade.switched_on:
            line += [" Granting ", *codes(upgrade.switched_on), " switches on writes: see the deployment note."]
        return line

    def rows(self) -> Iterator[Sequence[Line]]:
        upgrade = self.upgrade
        for name in (*self.required, *self.depends, *upgrade.latent):
            need = self.needs[name]
            yield [
                [code(name)],
                [self.new.manifest.actions[name].access_level or "unknown"],
                self.verdict(need),
                [self.added_in(name)],
                [effect_word(next(iter(need.failing), None))],
            ]
        for each in upgrade.new_resource_types:
            verdict = self.type_verdict(each)
            if self.is_narrow:
                verdict = [{True: "allow now", None: "allow if used", False: "latent"}[each.verdict.holds]]
            yield [[code(f"{each.name}/*")], ["resource"], verdict, ["-"], ["-"]]
        for name in upgrade.no_longer_needed:
            yield [[code(name)], ["-"], ["keep: see the gaps" if self.has_gaps else "can be dropped"], ["-"], ["-"]]

    def verdict(self, need: Need) -> Line:
        if self.upgrade.new.is_named(need.action):
            doubt = "" if self.upgrade.new.is_granted(need.action) else ", but unverified"
            return [f"granted already{doubt} ({need.need})"]
        if self.is_narrow and need.need != "required":
            return ["grant if used" if need.needed else "latent"]
        if need.need == "depends":
            return ["grant if ", *self.new.gate(self.new.manifest.actions[need.action].gate.any_of)]
        return [strong("grant now")] if need.needed else ["latent until ", *self.new.gate(switching(need))]

    def added_in(self, name: str) -> str:
        old, found = self.upgrade.old, self.upgrade.introduced.get(name)
        if name in old.needs:
            return f"in {old.version} too"
        if found:
            return found.release + (f" (backported to {found.backport})" if found.backport else "")
        return f"not in {old.version}"

    def card(self, name: str) -> Heading:
        found = self.upgrade.introduced.get(name)
        return Heading(4, [code(name), f", added in {found.release}" if found else ""])

    def needed(self, names: Sequence[str]) -> Iterator[Block]:
        for name in names:
            need, change = self.needs[name], self.changes.get(name)
            facts = [Fact("Changed", line) for line in (headlines(change, self.old, self.new) if change else ())]
            calls = fold(need.uses)
            if calls:
                lead = calls[0].lead
                facts += [Fact("Caller", self.new.title(lead)), *self.new.facts(lead, path=False)]
                rest = fold(use for use in need.uses if use.root != lead.root)
                facts += [Fact("Other callers", [], [*map(self.caller, rest)])] if rest else []
                facts += self.new.knock_on(need.failing)
            else:
                facts += [Fact("Needed", self.new.when(self.new.manifest.actions[name].gate))]
            yield self.card(name)
            yield Facts([*facts, *self.new.implications(name), *self.grants(name)])
            yield from self.evidence(name)

    def caller(self, call: Call, known: Terms = ((),)) -> Line:
        """Its gate is left out if it is the one that is `known`."""
        teller, lead = self.new, call.lead
        more = f" and {counted(len(call.others), 'more root')}" * bool(call.others)
        when = [] if teller.gate(lead.gate.any_of) == teller.gate(known) else [", ", *teller.when(lead.gate)]
        return [teller.root(lead)._replace(at=lead.site), more, *when, " → ", *teller.effect(lead)]

    def grants(self, name: str) -> Iterator[Fact]:
        yield from self.new.upstream(name)
        yield from policy_facts(self.upgrade.new, name)

    def evidence(self, name: str) -> Iterator[Block]:
        blocks: list[Block] = []
        for call in fold(self.new.manifest.actions[name].uses):
            blocks += [Paragraph(["Called by ", *self.new.title(call.lead)]), *call_blocks(self.new, call)]
        if blocks:
            yield Fold("Every caller, with its call path", blocks, in_terminal=False)

    def deployment_note(self) -> Iterator[Block]:
        for name, uses in self.upgrade.switched_on.items():
            for use in uses:
                pace = f", which runs {every(use.interval_seconds)}," if use.interval_seconds else ""
                writes = self.upgrade.comparison.unlocked.get(name, use.unlocks)
                also = "now also " * (name in self.upgrade.comparison.unlocked)
                yield Paragraph(
                    [
                        "Granting ",
                        code(name),
                        f" {also}lets ",
                        self.new.root(use),
                        f"{pace} do what a denial holds back:",
                    ]
                )
                yield Bullets(self.new.writes(write for write in use.unlocks if write in writes))
                root = self.new.manifest.roots.get(use.root)
                if root and (purpose := self.new.comment("root", root.at, "The comment on ", self.new.root(use))):
                    yield Paragraph(purpose)
                if is_always(use.gate) and not also:
                    start = "at the next start" if use.on_denied.effect == "stops" else "at once"
                    yield Paragraph([f"No setting gates the call, so the grant takes effect {start}."])

    def latent(self) -> Iterator[Block]:
        for name in self.upgrade.latent:
            yield self.card(name)
            yield Facts([*self.adoption(self.needs[name]), *self.new.implications(name), *self.grants(name)])
            yield from self.evidence(name)

    def adoption(self, need: Need) -> Iterator[Fact]:
        teller = self.new
        until = switching(need)
        tested = [*need.verdict.blockers, *(switch.provided for switch in need.switches)]
        yield Fact("Not called until", teller.gate(until), teller.tests(tested, described=True))
        yield from teller.stand_ins(need.action)
        lines = [self.caller(call, until) for switch in need.switches for call in fold(switch.uses)]
        if lines:
            yield Fact("Then, if denied", [], lines)
        yield from teller.knock_on(use for switch in need.switches for use in switch.uses)
        actions, types = companions(self.upgrade.new, need)
        resources: list[Line] = [["requests to be allowed on ", code(f"{each}/*")] for each in types]
        if actions or resources:
            yield Fact("Then also needs", listed([*map(code, actions), *resources]))
        yield from (Fact("Assuming", assumption_line(each)) for each in need.verdict.assumptions)

    def resource_types(self) -> Iterator[Block]:
        if types := self.upgrade.new_resource_types:
            yield Facts([self.resource_type(each) for each in types])

    def type_verdict(self, found: ResourceType) -> Line:
        if not found.verdict.possible:
            return ["latent until ", *self.new.gate(found.verdict.blockers)]
        when = self.new.gate(found.assumption.only_if.any_of)
        return [strong("allow now"), ", as ", *when] if found.verdict.holds else ["allow if ", *when]

    def resource_type(self, found: ResourceType) -> Fact:
        items: list[Line] = [["Assuming: ", *assumption_line(found.assumption)]]
        for grant in grants_on(self.new.manifest, found.name):
            arns = [arn for arn in grant.statement.resources if f":{found.name}/" in arn]
            reach = ", so it reaches every one that the pattern covers" if not grant.statement.conditions else ""
            items.append(
                [
                    *("Upstream grants ", *codes(grant.statement.actions), " on ", *codes(arns)),
                    *(" in ", statement_name(grant), ", ", *conditions_of(grant), reach),
                ]
            )
        return Fact(found.name, self.type_verdict(found), items)

    def droppable(self) -> Iterator[Block]:
        names = self.upgrade.no_longer_needed
        if not names:
            return
        from analyzer.aws.implied import used_on_behalf

        on_behalf = used_on_behalf([name for name, need in self.needs.items() if need.uses])
        lines: list[Line] = []
        for name in names:
            before = self.old.manifest.actions[name]
            sites = dict.fromkeys([*(use.site for use in before.uses), *(each.site for each in before.implied_by)])
            if name in self.needs:
                line = [" is latent until ", *self.new.gate(self.needs[name].verdict.blockers)]
            else:
                line = [f" is not in {self.upgrade.new.version}; it was needed at ", *listed(map(place, sites), ", ")]
            caveat = ". AWS may still use it on the program's behalf" * any(
                action_matches(each, name) for each in on_behalf
            )
            lines.append([code(name), *line, caveat])
        yield Bullets(lines)
        advice = "A gap could hide a call, so none is safe to drop." if self.has_gaps else ""
        yield Paragraph(
            [advice or f"Keep the grants while {self.upgrade.old.version} still runs, or you may roll back to it."]
        )

    def changed(self) -> Iterator[Block]:
        worsened, before = self.upgrade.worsened, self.upgrade.old.needs
        said = [
            (name, new_effect(worst_effect(before[name].failing), use, self.new))
            for name, use in sorted(worsened.items(), key=lambda item: EFFECTS.index(item[1].on_denied.effect))
        ]
        for name, change in self.changes.items():
            lines = (gate_lines if name in worsened else headlines)(change, self.old, self.new)
            said += [(name, [*line, " (latent here)" * (not self.needs[name].needed)]) for line in lines]
        if said:
            yield Bullets(merged(said))
        by_root = [
            (name, line) for name, change in self.changes.items() for line in details(change, self.old, self.new)
        ]
        if by_root:
            count = counted(len(dict(by_root)), "action")
            yield Fold(f"Root by root, for {count}", [Bullets(merged(by_root))]) if said else Bullets(merged(by_root))
        if tags := self.upgrade.comparison.tags:
            yield Fold("Changed tags, which a policy's conditions may name", [Bullets([*map(tag_line, tags)])])

    def policy_errors(self) -> Iterator[Block]:
        upgrade = self.upgrade
        lines = finding_lines(each for each in upgrade.errors if upgrade.is_new(each))
        older = finding_lines(each for each in upgrade.errors if not upgrade.is_new(each))
        lines += [[*line, f" It is an error under {upgrade.old.version} too."] for line in older]
        if lines:
            yield Bullets(lines)

    def gaps(self) -> Iterator[Block]:
        sides = (self.upgrade.new, self.upgrade.old)
        if lines := [[f"{side.version}, ", *gap_line(gap)] for side in sides for gap in side.manifest.gaps]:
            yield Bullets(lines)

    def upstream(self) -> Iterator[Block]:
        policy = self.new.manifest.published_policy
        if not policy:
            return
        yield Paragraph(published_line(policy))
        lines: list[Line] = [
            [statement_name(grant), " now names ", *codes(resources), ", ", *conditions_of(grant)]
            if resources
            else grant_line(grant)
            for grant, resources in self.rescopings
        ]
        if lines:
            yield Fold(
                f"New resources or conditions for existing actions, in {counted(len(lines), 'statement')}",
                [Bullets(lines)],
            )

    def basis(self) -> Iterator[Block]:
        new = self.upgrade.new
        facts = list(configuration_facts(new))
        doubts = finding_lines(
            each for each in (new.review.findings if new.review else ()) if each.kind == "unverified"
        )
        if doubts:
            facts.append(
                Fact(
                    "Unverified",
                    [f"{counted(len(doubts), 'point')} of the policy, which ", code("callpath check"), " lists"],
                )
            )
        for side in (self.upgrade.old, new):
            if lines := source_lines(side.manifest):
                facts.append(Fact(side.version, listed(lines, ", with ")))
        yield Facts([*facts, Fact("Method", ["callpath read the Go source; nothing was run against AWS"])])
        if new.review:
            notes = Bullets([*doubts, *([note] for note in new.review.notes)])
            yield Fold("What was not verified in the policy", [notes], in_terminal=False)
