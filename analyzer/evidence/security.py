"""What a security reviewer must know of one version."""

from typing import NamedTuple

from analyzer.aws.escalation import Route, routes_among
from analyzer.deployment.model import Deployment
from analyzer.evidence.quotes import Quotes
from analyzer.evidence.upgrade import Side
from analyzer.iam.remedies import switches_off
from analyzer.manifest.calls import Call, fold
from analyzer.manifest.location import Location
from analyzer.manifest.model import Manifest
from analyzer.pipeline.excerpts import Excerpts
from analyzer.pipeline.selection import Selection

Excerpt = list[tuple[int, str]]

_CONTEXT_LINES = 3
_READING = ("List", "Read")


class SecurityReview(NamedTuple):
    side: Side
    quotes: Quotes
    excerpts: dict[Location, Excerpt]
    """Numbered lines around each call and each line that decides a denial; empty if the source is not at hand."""

    @property
    def manifest(self) -> Manifest:
        return self.side.manifest

    @property
    def writes(self) -> list[str]:
        """The actions that are not known only to read."""
        return [name for name, action in sorted(self.manifest.actions.items()) if action.access_level not in _READING]

    @property
    def routes(self) -> list[Route]:
        return routes_among(self.manifest.actions)

    @property
    def silent(self) -> dict[str, list[Call]]:
        """For each action, the calls that swallow a denial."""
        found = {
            name: fold(use for use in action.uses if use.on_denied.effect in ("stops", "tolerated"))
            for name, action in sorted(self.manifest.actions.items())
        }
        return {name: calls for name, calls in found.items() if calls}

    @property
    def levers(self) -> dict[str, list[str]]:
        """Each change of configuration, with the actions that it makes latent in any deployment."""
        unconfigured = Deployment(self.manifest)
        found: dict[str, list[str]] = {}
        for name, action in sorted(self.manifest.actions.items()):
            for change in switches_off(unconfigured, [action.gate]):
                found.setdefault(change, []).append(name)
        return dict(sorted(found.items(), key=lambda item: (item[0].count(" and "), -len(item[1]), item[0])))


def excerpts_of(manifest: Manifest, selection: Selection, version: str) -> dict[Location, Excerpt]:
    leads = [call.lead for action in manifest.actions.values() for call in fold(action.uses)]
    places = [at for use in leads for at in (use.site, use.on_denied.at)]
    places += [at for use in leads for term in use.gate.any_of for atom in term for at in atom.at]
    with Excerpts(manifest, selection, version) as source:
        found = {at: source.around(at, _CONTEXT_LINES, _CONTEXT_LINES) for at in places}
    return {at: lines for at, lines in found.items() if lines}
