"""`callpath report`: one self-contained page, or the same review as Markdown."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from analyzer.evidence.explanation import full_name
from analyzer.evidence.grants import grants_of
from analyzer.evidence.security import Excerpt, SecurityReview
from analyzer.evidence.upgrade import switching
from analyzer.manifest.calls import Call, failing_uses, fold, worst_effect
from analyzer.manifest.location import Location
from analyzer.manifest.model import EFFECTS, Effect
from analyzer.render.document import (
    Block,
    Bullets,
    Fact,
    Facts,
    Fold,
    Heading,
    Line,
    Listing,
    Paragraph,
    Span,
    Table,
    as_markdown,
    code,
    counted,
    listed,
    place,
    plain,
    spans_of,
    strong,
    type_of,
)
from analyzer.render.explain import call_blocks, overview, source_lines
from analyzer.render.facts import MEANINGS, Teller, assumption_line, effect_word, gap_line, published_line, write_name
from analyzer.render.findings import configuration_facts, finding_lines, policy_facts
from analyzer.render.graph import PATHS_PER_DRAWING, Drawing, drawings
from analyzer.render.templates import environment, render_template

_MAX_COLUMNS = 240


class Section(NamedTuple):
    anchor: str
    title: str
    total: int
    blocks: list[Block]


class Quoted(NamedTuple):
    caption: str
    at: Location
    lines: Excerpt


class Caller(NamedTuple):
    title: Line
    blocks: list[Block]
    excerpts: list[Quoted]


class Entry(NamedTuple):
    """One action."""

    name: str
    level: str
    need: str
    effect: Effect
    when: Line
    roots: list[str]
    facts: Facts
    callers: list[Caller]


def report_html(review: SecurityReview) -> str:
    page = _Page(review)
    style, script = (_asset(name) for name in ("report.css", "report.js"))
    return render_template(
        "report.html.j2",
        page=page,
        entries=list(page.entries()),
        effects=MEANINGS,
        style=style,
        script=script,
        sha256=_sha256,
        spans_of=spans_of,
        type_of=type_of,
    )


def report_markdown(review: SecurityReview) -> str:
    page = _Page(review)
    entries = list(page.entries())
    blocks: list[Block] = [Heading(1, [page.title]), Paragraph(page.summary())]
    for section in page.opening():
        blocks += [Heading(2, [section.title]), *section.blocks]
    rows: list[list[Line]] = [
        [[code(e.name)], [e.level], [e.need], [Span(e.effect, e.effect)], e.when] for e in entries
    ]
    blocks += [Heading(2, ["Actions"]), Table(["Action", "Access", "Need", "If denied", "When"], rows)]
    blocks += [Bullets([[Span(effect, effect), f": {meaning}"] for effect, meaning in MEANINGS.items()])]
    for section in page.closing():
        blocks += [Heading(2, [section.title]), *section.blocks]
    blocks.append(Heading(2, ["Evidence"]))
    for entry in entries:
        blocks += [Heading(3, [code(entry.name)]), entry.facts]
        for caller in entry.callers:
            quoted = [block for each in caller.excerpts for block in _quoted_blocks(each)]
            blocks.append(Fold(f"Called by {plain(caller.title)}", [*caller.blocks, *quoted]))
    return as_markdown(blocks)


class _Page:
    def __init__(self, review: SecurityReview) -> None:
        self.review, self.manifest, self.needs = review, review.manifest, review.side.needs
        self.teller = Teller(review.manifest, review.quotes)
        self.title = f"IAM security review: {full_name(review.manifest)}"

    def summary(self) -> Line:
        verdicts = [need.need for need in self.needs.values()]
        whose = "this deployment" if self.review.side.deployment.is_configured else "every deployment"
        line: list[Span | str] = [
            strong(counted(len(verdicts), "action")),
            f": {verdicts.count('required')} required by {whose}",
        ]
        line += [f", {verdicts.count('depends')} depending on configuration"] * ("depends" in verdicts)
        line += [f", {verdicts.count('latent')} latent"] * ("latent" in verdicts)
        return [*line, ". Read from the Go source; nothing was run against AWS."]

    def opening(self) -> Iterator[Section]:
        review, manifest = self.review, self.manifest
        if checked := review.side.review:
            serious = finding_lines(each for each in checked.findings if each.severity != "note")
            blocks = _listing(serious, "No error or warning.")
            notes = finding_lines(each for each in checked.findings if each.severity == "note")
            blocks.append(Fold("Notes", [Bullets([*notes, *([note] for note in checked.notes)])]))
            yield Section("policy", "Findings in your policy", len(serious), blocks)
        yield Section("writes", "Write and permission actions", len(review.writes), self.writes())
        yield Section("escalation", "Privilege-escalation routes", len(review.routes), self.routes())
        yield Section("silent", "Silent failures", len(review.silent), self.silent())
        assumed = _listing([*map(assumption_line, manifest.assumptions)], "None.")
        if manifest.notes:
            assumed += [Paragraph(["These turn on the account's state, and are not listed as actions:"])]
            assumed += [Bullets([[note] for note in manifest.notes])]
        yield Section("assumptions", "Assumptions", len(manifest.assumptions), assumed)
        gaps = _listing([*map(gap_line, manifest.gaps)], "The analysis met nothing that could hide an SDK call.")
        yield Section("gaps", "Gaps", len(manifest.gaps), gaps)

    def closing(self) -> Iterator[Section]:
        rows: list[Sequence[Line]] = [[[change], self.named(names)] for change, names in self.review.levers.items()]
        blocks: list[Block] = [Table(["Change", "No longer needed"], rows) if rows else Paragraph(["None."])]
        yield Section("levers", "Settings and fields that remove permissions", len(rows), blocks)
        facts = [Fact("Source", [], lines)] if (lines := source_lines(self.manifest)) else []
        facts += configuration_facts(self.review.side)
        facts += [Fact("Warning", [str(each)]) for each in self.review.side.deployment.warnings]
        if policy := self.manifest.published_policy:
            facts.append(Fact("Upstream's policy", published_line(policy)))
        if not self.review.excerpts:
            facts.append(Fact("Excerpts", ["left out, as the source was not at hand"]))
        generator = self.manifest.generator
        facts.append(Fact("Analysis", [f"callpath {generator.callpath}, with IAM data {generator.iamdata}"]))
        yield Section("basis", "Basis", 0, [Facts(facts)])

    def named(self, names: Sequence[str], last: str = " and ") -> Line:
        return listed((Span(name, "action") for name in names), last)

    def writes(self) -> list[Block]:
        levels = {name: self.manifest.actions[name].access_level for name in self.review.writes}
        order = sorted(
            levels, key=lambda name: ("Permissions" not in (levels[name] or ""), not name.startswith("iam:"))
        )
        scoped = self.manifest.published_policy is not None
        rows = [
            [self.named([name]), [levels[name] or "unknown"], self.when(name), *[self.scope(name)] * scoped]
            for name in order
        ]
        header = ["Action", "Access", "Needed", "Upstream's grant"][: 3 + scoped]
        return [Table(header, rows) if rows else Paragraph(["Every action only reads."])]

    def scope(self, name: str) -> Line:
        grants = grants_of(self.manifest, name)
        for statement, at in grants:
            if not statement.conditions and ("*" in statement.resources or statement.not_resource):
                return [Span("unscoped", "strong", at)]
        scopes = {"by condition" if grant.statement.conditions else "by resource alone": grant.at for grant in grants}
        if len(scopes) > 1:
            scopes = {f"partly {how}": at for how, at in sorted(scopes.items())}
        return ["scoped ", *listed((Span(how, at=at) for how, at in scopes.items()), ", ")] if grants else ["none"]

    def routes(self) -> list[Block]:
        facts = []
        for route in self.review.routes:
            actions = listed((self.named(group, " or ") for group in route.needs), " with ")
            is_open = all(any(self.needs[name].needed for name in group) for group in route.needs)
            latent = [] if is_open else [" (latent in this deployment)"]
            facts.append(Fact(route.name, [*actions, *latent], [[route.gain], [route.limit]]))
        if not facts:
            return [Paragraph(["These actions complete none of the well-known routes."])]
        intro = "What someone with the role's credentials could do, if the policy does not scope these actions."
        return [Paragraph([intro]), Facts(facts)]

    def silent(self) -> list[Block]:
        rows: list[list[Line]] = []
        for name, calls in sorted(self.review.silent.items(), key=lambda item: worst_effect(c.lead for c in item[1])):
            lead, roots = calls[0].lead, {use.root for call in calls for use in call.uses}
            more = f" and {len(roots) - 1} more" * (len(roots) > 1)
            worst = worst_effect(self.manifest.actions[name].uses)
            is_louder = EFFECTS.index(worst) < EFFECTS.index("stops")
            writes = {write_name(write): write.at for call in calls for write in call.lead.unlocks}
            log = lead.on_denied.log if lead.on_denied.logged else None
            signs: list[Line] = [[Span("a log line", at=log)]] if log else []
            signs += [[Span(worst, worst), " elsewhere"]] if is_louder else []
            held = listed(Span(verb, at=at) for verb, at in writes.items())
            rows.append(
                [
                    self.named([name]),
                    [effect_word(lead), " in ", self.teller.root(lead), more],
                    listed(signs) or ["none seen"],
                    held or ["-"],
                ]
            )
        if not rows:
            return [Paragraph(["No call swallows a denial."])]
        intro = "These calls swallow a denial, so a missing grant can go unnoticed."
        return [Paragraph([intro]), Table(["Action", "If denied", "Sign of it", "Writes held back"], rows)]

    def when(self, name: str) -> Line:
        need = self.needs[name]
        if not need.needed:
            return ["not until ", *self.teller.gate(switching(need))]
        return self.teller.when(self.manifest.actions[name].gate)

    def entries(self) -> Iterator[Entry]:
        for name, action in sorted(self.manifest.actions.items()):
            need = self.needs[name]
            facts = [*overview(self.teller, name), *policy_facts(self.review.side, name)]
            yield Entry(
                name,
                action.access_level or "unknown",
                need.need,
                worst_effect(need.failing),
                self.when(name),
                list(dict.fromkeys(self.teller.names[use.root] for use in action.uses)),
                Facts(facts),
                [self.caller(call) for call in fold(action.uses)],
            )

    def caller(self, call: Call) -> Caller:
        use, source = call.lead, self.review.excerpts
        captions = {at: "The gate" for term in use.gate.any_of for atom in term for at in atom.at[:1]}
        captions |= {use.on_denied.at: "What a denial does"} if use.on_denied.at != use.site else {}
        captions = {use.site: "The call", **{at: caption for at, caption in captions.items() if at != use.site}}
        excerpts = [Quoted(caption, at, _dedented(source[at])) for at, caption in captions.items() if at in source]
        return Caller(self.teller.title(use), list(call_blocks(self.teller, call)), excerpts)

    def graphs(self, name: str) -> tuple[list[Drawing], list[Drawing]]:
        """The drawings that are shown at once, and those of the remaining roots."""
        action = self.manifest.actions[name]
        calls = fold(action.uses or failing_uses(self.manifest, name))
        uses = [*(call.lead for call in calls), *(use for call in calls for use in call.others)]
        shown = -(-len(calls) // PATHS_PER_DRAWING)
        drawn = drawings(self.teller, name, uses)
        return drawn[:shown], drawn[shown:]


def _listing(lines: Sequence[Line], otherwise: str) -> list[Block]:
    return [Bullets(lines) if lines else Paragraph([otherwise])]


def _dedented(excerpt: Excerpt) -> Excerpt:
    lines = [(number, text.expandtabs(2)[:_MAX_COLUMNS]) for number, text in excerpt]
    margin = min((len(text) - len(text.lstrip()) for _, text in lines if text.strip()), default=0)
    return [(number, text[margin:]) for number, text in lines]


def _quoted_blocks(quoted: Quoted) -> list[Block]:
    lines = [f"{'>' if number == quoted.at.line else ' '}{number:5}  {text}" for number, text in quoted.lines]
    return [Paragraph([f"{quoted.caption}, at ", place(quoted.at), ":"]), Listing(lines)]


def _asset(name: str) -> str:
    loader = environment().loader
    assert loader
    return loader.get_source(environment(), name)[0]


def _sha256(text: str) -> str:
    """As a content security policy names an inline script or style."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
