"""Why one version needs one action."""

from msgspec import Struct

from analyzer.deployment.notice import nearest
from analyzer.errors import CallpathError
from analyzer.evidence.quotes import Quotes
from analyzer.manifest.calls import Call
from analyzer.manifest.model import Manifest


class Explanation(Struct, frozen=True):
    manifest: Manifest
    action: str
    """A key of the manifest's actions."""
    calls: list[Call]
    """Worst effect first."""
    quotes: Quotes


def spelled(name: str, known: list[str]) -> str | None:
    """IAM ignores letter case. The service's prefix may be left out where that is not ambiguous."""
    wanted = name.strip().lower()
    found = [action for action in known if wanted in (action.lower(), action.lower().partition(":")[2])]
    return found[0] if len(found) == 1 else None


def unknown_action(name: str, known: list[str], where: str, has_gaps: bool) -> CallpathError:
    """Tells a real action that is not needed from a misspelt one."""
    from analyzer.aws.catalog import entry_of

    service, _, operation = name.lower().rpartition(":")
    is_real = entry_of(name) is not None
    candidates = [action for action in known if not is_real or action.lower().startswith(f"{service}:")]
    likest = nearest(operation, (action.partition(":")[2] for action in candidates))
    close = [action for action in candidates if action.partition(":")[2] == likest]
    hint = f"the closest that it needs is {' or '.join(close)}" if close else "`callpath needs` lists its actions"
    if not is_real:
        return CallpathError(f'no action "{name}" in {where}', hint)
    if has_gaps:
        return CallpathError(f"no call of {name} was found in {where}, but its gaps could hide one", hint)
    return CallpathError(f"nothing in {where} calls or implies {name}", hint)


def program_name(manifest: Manifest) -> str:
    return manifest.source.target or manifest.source.main or "the program"


def full_name(manifest: Manifest) -> str:
    """The program and its version. A tag may start with the program's name."""
    name, ref = program_name(manifest), manifest.source.ref or ""
    return ref if ref.startswith(name) else f"{name} {ref}".strip()
