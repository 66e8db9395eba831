"""Choose among the policies of one path: those that are named, or the evident ones. Nothing else is merged."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from analyzer.errors import CallpathError
from analyzer.iam.read.candidates import Candidate, Findings
from analyzer.iam.read.groups import Group, covered, granted, groups_of, mentions

CEILINGS = ("boundary", "scp")
_MOST_LISTED = 25
_LONGEST_NAME = 500


class Choice(NamedTuple):
    candidates: tuple[Candidate, ...]
    sentence: str


class Chooser:
    def __init__(self, findings: Findings, path: Path, program: str | None, needed: Collection[str]) -> None:
        self.findings = findings
        self.path = path
        self.program = program
        self.needed = needed
        findings.tell_apart()
        self.groups = groups_of(findings, program, needed)

    def named(self, name: str) -> Choice | None:
        """What `--select name` means here. A full name wins over a short one, and a whole policy over its part."""
        wanted = name.lower()
        candidates = [Group(each.name, (each,)) for each in self.findings.candidates]
        holders = [group for group in self.groups if group.is_holder]
        exact = [group for group in (*candidates, *holders) if group.name == name]
        loose = [group for group in holders if wanted in _spellings(group.name)]
        for group in candidates:
            (member,) = group.members
            if wanted in _spellings(member.name, member.title, *member.aliases):
                loose.append(group)
        matches = exact or loose
        if not matches:
            return None
        matches = [group for group in matches if not group.members[0].switched_off] or matches[:1]
        matches = _without_subsets([group for group in matches if not group.members[0].is_part] or matches)
        if len(matches) > 1:
            raise self._several(matches, f'"{name}" matches {len(matches)} policies in {self.path}')
        return self._take(matches[0], "as selected")

    def evident(self) -> Choice:
        groups = [group for group in self.groups if group.members[0].kind not in CEILINGS] or self.groups
        off = [each for each in self.findings.candidates if each.switched_off and not each.is_part]
        # A file that is named narrows its module down to the policies that are written in it.
        if any(map(self._in_file, (*off, *(member for group in groups for member in group.members)))):
            groups = [group for group in groups if any(map(self._in_file, group.members))]
            off = list(filter(self._in_file, off))
        groups = _without_subsets(groups, only_equal=True)
        fitting = [group for group in groups if self._fits(group)]
        named_off = [each for each in off if mentions(each.name, self.program)]
        named = [group for group in fitting or groups if self._is_named(group)]
        if not groups or (named_off and not (fitting and named) and not self._stands_in(groups, named_off)):
            raise self._none(named_off or off)
        unread = [sentence for sentence in self.findings.unread if mentions(sentence, self.program)]
        if unread and not fitting and not any(group.outside for group in named):
            raise CallpathError(
                f"the policy of {self.program} does not seem to be in {self.path}",
                f"{' '.join(unread)} Or choose with --select: {self.names()}",
            )
        if len(groups) == 1:
            return self._take(groups[0], "the only identity policy" if len(groups[0].members) == 1 else "")
        if len(fitting) == 1 and (named or not any(map(self._is_named, groups)) or self._others_grant_little(groups)):
            return self._take(fitting[0], f"of {len(groups)} candidates, the one that grants what the program needs")
        if len(named) == 1:
            return self._take(named[0], f"of {len(groups)} candidates, the one named for {self.program}")
        raise self._several(groups, f"{self.path} holds {len(groups)} unrelated policies")

    def ceiling(self) -> Choice:
        whole = [each for each in self.findings.candidates if not each.is_part and not each.switched_off]
        whole = list(filter(self._in_file, whole)) or whole
        marked = [each for each in whole if each.kind in CEILINGS or re.search("(?i)boundar|scp", each.name)]
        if not whole:
            raise self._none([each for each in self.findings.candidates if each.switched_off])
        if len(marked or whole) > 1:
            names = _listed([each.name for each in marked or whole])
            raise CallpathError(
                f"{self.path} holds several policies: {names}", "give each boundary in a file of its own"
            )
        return self._take(Group("", ((marked or whole)[0],)), "")

    def names(self) -> str:
        return _listed([each.name for each in self.findings.candidates if not each.switched_off])

    def _in_file(self, candidate: Candidate) -> bool:
        return str(self.path) in (candidate.at.file, *candidate.files)

    def _share(self, group: Group) -> float:
        return len(covered(granted(group.members), self.needed)) / max(len(self.needed), 1)

    def _fits(self, group: Group) -> bool:
        """Whether a group seems written for the program. An administrator's or a pipeline's covers its needs too."""
        patterns = granted(group.members)
        pointed = [each for each in patterns if each.rpartition(":")[2] != "*" and covered([each], self.needed)]
        return 2 * len(covered(pointed, self.needed)) >= len(self.needed) > 0 and 3 * len(pointed) >= len(patterns)

    def _others_grant_little(self, groups: list[Group]) -> bool:
        """Whether each group named for the program is plainly for something else, such as its nodes."""
        named = [group for group in groups if self._is_named(group)]
        return all(self._share(group) < 0.15 and not _is_unreadable(group) for group in named)

    def _is_named(self, group: Group) -> bool:
        names = (group.name, *(name for member in group.members for name in (member.name, member.title)))
        return any(mentions(name, self.program) for name in names)

    def _stands_in(self, groups: list[Group], off: list[Candidate]) -> bool:
        """Whether a policy that is switched off has a twin that is on, as an inline one has a managed one."""
        labels = {each.name.rpartition(".")[2] for each in off}
        return any(labels & _spellings(member.name) for group in groups for member in group.members)

    def _take(self, group: Group, why: str) -> Choice:
        for member in group.members:
            if member.read_later:
                self.findings.read(member, member.read_later())
            if not member.document:
                raise member.problem or CallpathError(f"{member.at}: {member.name} is a trust or resource policy")
        if group.is_holder:
            why = ", ".join(filter(None, (f"held by {group.name}", why)))
        elif len(group.members) > 1:
            why = ", ".join(filter(None, ("named as parts of one policy", why)))
        names = _listed(
            [each.name if each.at.file in each.name else f"{each.name} ({each.at})" for each in group.members]
        )
        sentence = f"Read {names}{f': {why}' if why else ''}."
        for other in self.groups:
            holds_more = other.is_holder and len(other.members) + len(other.outside) > 1
            if holds_more and not group.is_holder and group.members[0] in other.members:
                sentence += f" {other.name} holds more; select it to read all."
        return Choice(group.members + group.outside, " ".join((sentence, *self.findings.skipped)))

    def _none(self, off: list[Candidate]) -> CallpathError:
        if len(off) == 1 and off[0].problem:
            return off[0].problem
        if off:
            hints = [each.problem.hint for each in off if each.problem and each.problem.hint]
            message = f"no policy in {self.path} exists with these variables: {_listed([each.name for each in off])}"
            return CallpathError(message, "; or ".join(list(dict.fromkeys(hints))[:_MOST_LISTED]))
        others = " (trust and resource policies are left out)" if self.findings.left_out else ""
        reasons = (*self.findings.unread[:_MOST_LISTED], *self.findings.skipped)
        formats = "give IAM JSON, Terraform, `terraform show -json`, CloudFormation or Crossplane"
        return CallpathError(f"no identity policy found in {self.path}{others}", " ".join(reasons) or formats)

    def _several(self, groups: Sequence[Group], message: str) -> CallpathError:
        names = [group.name if len(group.members) > 1 and group.is_holder else _plus(group) for group in groups]
        return CallpathError(message, f"choose with --select: {_listed(names, 'or')}")


def _is_unreadable(group: Group) -> bool:
    statements = (each for member in group.members if member.document for each in member.document.statements)
    return any(member.problem for member in group.members) or any(each.actions.more for each in statements)


def _plus(group: Group) -> str:
    return " + ".join(member.name for member in group.members)


def _without_subsets(groups: list[Group], only_equal: bool = False) -> list[Group]:
    """Drop a group whose policies another has too."""
    distinct: dict[frozenset[object], Group] = {}
    for group in groups:
        distinct.setdefault(
            frozenset(each.document.statements if each.document else each.name for each in group.members), group
        )
    inside = {member for members in distinct if len(members) > 1 and not only_equal for member in members}
    return [group for members, group in distinct.items() if len(members) > 1 or not members <= inside]


def _spellings(*names: str) -> set[str]:
    """Each name, also without its indexes, and without any number of its leading parts."""
    found = set()
    for name in (name[-_LONGEST_NAME:].lower() for name in names if name):
        for spelling in (name, re.sub(r"\[[^\[\]]*\]", "", name)):
            found |= {spelling, *(spelling[separator.end() :] for separator in re.finditer("[./]", spelling))}
    return found


def _listed(names: Sequence[str], conjunction: str = "and") -> str:
    shown = [*names[:_MOST_LISTED], f"{len(names) - _MOST_LISTED} more"] if len(names) > _MOST_LISTED else list(names)
    return f" {conjunction} ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))
