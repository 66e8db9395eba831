"""Find and read target profiles."""

from pathlib import Path

import msgspec

from analyzer.documents import parse_documents
from analyzer.errors import CallpathError
from analyzer.targets.profile import Profile

OWN_PROFILE = "callpath.yaml"
"""Where a program keeps its own profile, from its root."""

_HERE = Path(__file__).parent


def builtin_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_HERE.glob("*.yaml"))}


def profile_file(target: str) -> Path:
    """The file that `--target` names."""
    builtin = builtin_files()
    if target in builtin:
        return builtin[target]
    if target.lower().endswith((".yaml", ".yml", ".json")):
        return Path(target)
    raise CallpathError(f'unknown target "{target}"', f"give {', '.join(builtin)} or a profile's file; or use --repo")


def parse_profile(text: str, path: Path) -> Profile:
    documents = parse_documents(text, str(path))
    if len(documents) != 1:
        raise CallpathError(f"{path} holds {len(documents)} documents, and a profile is one")
    try:
        profile = msgspec.convert(documents[0], Profile)
    except msgspec.ValidationError as error:
        raise CallpathError(f"{path} is not a valid profile: {error}") from None
    return msgspec.structs.replace(
        profile,
        name=profile.name or (None if path.name == OWN_PROFILE else path.stem),
        repo=_beside(path, profile.repo),
        follow={module: _beside(path, place) for module, place in profile.follow.items()},
    )


def _beside(path: Path, place: str | None) -> str | None:
    """A relative directory starts at the profile, so that a checked-in profile works from anywhere."""
    return str((path.parent / place).resolve()) if place and place.startswith(".") else place
