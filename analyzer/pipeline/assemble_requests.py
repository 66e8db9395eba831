"""The request of each line that calls the SDK."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from analyzer.gates.logic import Logic
from analyzer.gates.settings import SettingsEvaluator
from analyzer.gates.walk import Reaches
from analyzer.graph.model import Site
from analyzer.manifest.gate import Subject
from analyzer.manifest.model import Setting
from analyzer.manifest.request import Request
from analyzer.pipeline.drafts import Line, line_order
from analyzer.requests.describe import Requests
from analyzer.requests.evaluator import RequestEvaluator


class Described(NamedTuple):
    """Requests, and the subjects, settings and kinds that they mention."""

    requests: dict[Line, Request]
    subjects: set[Subject]
    settings: dict[str, Setting]
    kinds: dict[str, str]


def describe_requests(reaches: Reaches, gates: SettingsEvaluator) -> Described:
    sites: dict[Line, dict[Site, None]] = {}
    for _, site in reaches:
        if site and site.operation.actions:
            sites.setdefault((site.origin.location, site.operation), {})[site] = None
    evaluator = RequestEvaluator(gates.graph, Logic(), gates.created_kinds)
    describe = Requests(evaluator).of
    requests = {line: describe(list(sites[line])) for line in sorted(sites, key=line_order)}
    subjects = {subject for request in requests.values() for subject in _subjects(request)}
    settings = {name: evaluator.settings[name] for name in {it.setting for it in subjects} & evaluator.settings.keys()}
    return Described(requests, subjects, settings, evaluator.kinds)


def _subjects(request: Request) -> Iterator[Subject]:
    texts = [text for texts in request.fields.values() for text in texts]
    for tagging in request.taggings:
        texts += [tagging.merged, *(text for tag in tagging.tags for text in (tag.key, tag.value))]
    return (piece for text in texts for piece in text if isinstance(piece, Subject))
