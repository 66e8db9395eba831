"""Gates as a person would write them."""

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
        text += f' (before "{separator}")' if index == 0 else f' (part {index + 1} by "{separator}")'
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
    """The formula in words, with what all alternatives share said once."""
    terms = [[atom_text(atom, settings) for atom in term] for term in any_of]
    if not terms or not all(terms):
        return "always" if terms else "never"
    shared = [text for text in terms[0] if all(text in term for term in terms)]
    rests = [[text for text in term if text not in shared] for term in terms]
    if not all(rests):
        return " and ".join(shared)
    either = " or ".join(rest[0] if len(rest) == 1 else f"({' and '.join(rest)})" for rest in rests)
    return " and ".join([*shared, f"({either})"]) if shared else either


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
