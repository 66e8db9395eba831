"""Gates as a person would write them."""

from collections import Counter
from collections.abc import Mapping, Sequence

from analyzer.manifest.gate import ANY_ELEMENT, Atom, Subject
from analyzer.manifest.model import Setting

_RELATIONS = {
    "equals": ("is", "is not"),
    "greater": ("is above", "is at most"),
    "less": ("is below", "is at least"),
    "allows": ("allows", "rules out"),
}


def subject_text(subject: Subject, settings: Mapping[str, Setting]) -> str:
    """The name under which a user sets it: the Helm value, the flag, the variable or the YAML path."""
    text = subject.kind or _setting_text(subject.setting, settings.get(subject.setting))
    for key in subject.path:
        text += key if key == ANY_ELEMENT else f".{key}" if key.isidentifier() else f"[{key}]"
    if subject.part:
        separator, index = subject.part
        place = {0: "before", -1: "after the last"}.get(index, f"part {index + 1} by")
        text += f' ({place} "{separator}")'
    return text


def atom_text(atom: Atom, settings: Mapping[str, Setting]) -> str:
    name = subject_text(atom.subject, settings)
    setting = settings.get(atom.subject.setting)
    if atom.test in _RELATIONS:
        return f"{name} {_RELATIONS[atom.test][atom.negated]} {_value_text(atom, setting)}"
    if setting and setting.type == "bool":
        return f"{name} is {'false' if atom.negated else 'true'}"
    return f"{name} is {'not set' if atom.negated else 'set'}"


def gate_text(any_of: Sequence[Sequence[Atom]], settings: Mapping[str, Setting]) -> str:
    """The formula in words, with what several alternatives share said once."""
    if not any_of or not all(any_of):
        return "always" if any_of else "never"
    return _any_text(_alternatives([{atom_text(atom, settings): atom for atom in term} for term in any_of], settings))


def _any_text(alternatives: list[list[str]]) -> str:
    texts = [" and ".join(parts) for parts in alternatives]
    is_plain = [len(alternatives) == 1 or len(parts) == 1 for parts in alternatives]
    return " or ".join(text if plain else f"({text})" for text, plain in zip(texts, is_plain, strict=True))


def _alternatives(terms: list[dict[str, Atom]], settings: Mapping[str, Setting]) -> list[list[str]]:
    """Each alternative as the phrases that are joined by "and"."""
    counts = Counter(text for term in terms if len(term) > 1 for text in term)
    shared = max(counts, key=lambda text: counts[text], default=None)
    if shared is None or counts[shared] < 2:
        return _entries_together(terms, settings)
    sharing = [term for term in terms if shared in term and len(term) > 1]
    rests = _alternatives([{text: it for text, it in term.items() if text != shared} for term in sharing], settings)
    factored = [shared, *(rests[0] if len(rests) == 1 else [f"({_any_text(rests)})"])]
    return [*_alternatives([term for term in terms if term not in sharing], settings), factored]


def _entries_together(terms: list[dict[str, Atom]], settings: Mapping[str, Setting]) -> list[list[str]]:
    """`a[].x is set or a[].y is set` reads better as `a has an entry with x/y`."""
    groups: dict[object, list[dict[str, Atom]]] = {}
    for position, term in enumerate(terms):
        atom = next(iter(term.values()))
        subject = atom.subject
        is_field = len(term) == 1 and atom.test == "set" and not atom.negated and subject.path[-2:-1] == (ANY_ELEMENT,)
        owner = Subject(subject.setting, subject.kind, subject.path[:-2])
        groups.setdefault(owner if is_field and not subject.part else position, []).append(term)
    alternatives = []
    for key, group in groups.items():
        if isinstance(key, Subject) and len(group) > 1:
            fields = "/".join(atom.subject.path[-1] for term in group for atom in term.values())
            alternatives.append([f"{subject_text(key, settings)} has an entry with {fields}"])
        else:
            alternatives.append(list(group[0]))
    return alternatives


def _setting_text(name: str, setting: Setting | None) -> str:
    if setting is None:
        return name
    if setting.helm:
        return setting.helm
    if setting.entry_of:
        return "--{} {}".format(*setting.entry_of)
    if setting.flag:
        return f"--{setting.flag}"
    return f"${setting.env}" if setting.env else name


def _value_text(atom: Atom, setting: Setting | None) -> str:
    if isinstance(atom.value, str):
        return atom.value if atom.test == "allows" else f'"{atom.value}"'
    if setting and setting.type == "duration" and atom.value is not None:
        return f"{atom.value / 1e9:g}s"
    return str(atom.value)
