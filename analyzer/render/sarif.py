"""`callpath check` as SARIF 2.1.0, for code scanning."""

import json
from hashlib import sha256
from pathlib import PurePath
from urllib.parse import quote

from analyzer.iam.findings import KINDS, Finding, Review
from analyzer.manifest.location import Location
from analyzer.manifest.model import Manifest
from analyzer.render.check import message
from analyzer.render.markdown import web_url

_RULES = {
    "missing": "A needed action is not granted",
    "blocked": "A Deny, boundary or SCP stops a needed action",
    "mismatch": "A request is certain to match no statement",
    "too-large": "The policy is over IAM's size limit",
    "ignored-setting": "This version does not read a setting",
    "unverified": "The files do not decide",
    "broad": "A grant is wider than is needed",
    "latent": "An action is not granted, and not needed yet",
    "unused": "An action is granted, and not needed",
}


def check_sarif(manifest: Manifest, review: Review) -> str:
    rules = [{"id": kind, "shortDescription": {"text": _RULES[kind]}} for kind in KINDS]
    source = manifest.source
    run = {
        "tool": {"driver": {"name": "callpath", "version": manifest.generator.callpath, "rules": rules}},
        "results": [_result(finding, review.at) for finding in (*review.findings, *review.accepted)],
        "properties": {"repo": source.repo, "ref": source.ref, "commit": source.commit, "notes": review.notes},
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _result(finding: Finding, policy: Location | None) -> dict[str, object]:
    # Square brackets are link syntax in a SARIF message, and braces stand for arguments.
    text = message(finding).translate({ord(each): f"\\{each}" for each in "\\[]"} | {ord("{"): "{{", ord("}"): "}}"})
    if finding.evidence and (url := web_url(finding.evidence.url)):
        text += f" [Evidence]({url})"
    # Code scanning drops a result that is in no file.
    at = finding.at if finding.at and finding.at.line else policy
    identity = f"{finding.kind} {finding.action} {'' if finding.kind == 'missing' else finding.summary}"
    result: dict[str, object] = {
        "ruleId": finding.kind,
        "ruleIndex": KINDS.index(finding.kind),
        "level": finding.severity,
        "message": {"text": text},
        "locations": [_location(at)] if at else [],
        "partialFingerprints": {"callpath/v1": sha256(identity.encode(errors="replace")).hexdigest()},
    }
    if finding.accepted:
        result["suppressions"] = [{"kind": "external", "justification": finding.accepted}]
    return result


def _location(at: Location) -> dict[str, object]:
    path = PurePath(at.file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="replace")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": max(at.line, 1)}}}
