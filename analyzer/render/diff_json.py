"""`callpath diff --format json`"""

from analyzer.evidence.upgrade import Upgrade
from analyzer.manifest.compare import Change
from analyzer.manifest.model import SCHEMA_VERSION
from analyzer.manifest.store import dump_json
from analyzer.render.check import finding_json


def diff_json(upgrade: Upgrade) -> str:
    old, new, comparison = upgrade.old, upgrade.new, upgrade.comparison
    result = {
        "schema_version": SCHEMA_VERSION,
        "generator": new.manifest.generator,
        "old": old.manifest.source,
        "new": new.manifest.source,
        "added": comparison.added,
        "removed": comparison.removed,
        "changed": [_change_json(change) for change in comparison.changed],
        "introduced": upgrade.introduced,
        "newly_needed": upgrade.newly_needed,
        "latent": upgrade.latent,
        "no_longer_needed": upgrade.no_longer_needed,
        "switched_on": {
            name: [{"root": use.root, "interval_seconds": use.interval_seconds, "writes": use.unlocks} for use in uses]
            for name, uses in upgrade.switched_on.items()
        },
        "resource_types": [
            {"name": each.name, "gate": {"text": each.assumption.only_if.text}, "needed": each.verdict.possible}
            for each in upgrade.new_resource_types
        ],
        "tags": comparison.tags,
        "findings": new.review
        and [{**finding_json(each), "new": upgrade.is_new(each)} for each in new.review.findings],
        "warnings": [str(each) for each in new.deployment.warnings],
        "gaps": {"old": old.manifest.gaps, "new": new.manifest.gaps},
    }
    return dump_json(result).decode()


def _change_json(change: Change) -> dict[str, object]:
    return {
        "action": change.action,
        "what": change.what,
        "gate": change.gate
        and {"old": change.gate.before.text, "new": change.gate.after.text, "wider": change.gate.wider},
        "defaults": change.defaults,
        "on_denied": {"old": change.effects[0], "new": change.effects[1]},
        "roots": {
            "added": [root.after[0].root for root in change.roots if not root.before],
            "removed": [root.before[0].root for root in change.roots if not root.after],
            "changed": [root.after[0].root for root in change.roots if root.before and root.after],
        },
    }
