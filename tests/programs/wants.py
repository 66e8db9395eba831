"""Hold a manifest against the `// want` comments of its program. README.md gives the notation."""

import re
import shlex
from itertools import product

_USE_KEYS = {"action", "root", "gate", "covers", "effect", "condition", "interval", "state"}
_KEYS = _USE_KEYS | {"gap", "setting", "default", "env"}
_SIGNS = {"set": "", "present": "?", "equals": "=", "greater": ">", "less": "<", "allows": "~"}


def differences(files, manifest):
    """One line for each result that is missing, surplus or wrong."""
    wanted, found = dict(_wanted(files)), dict(_found(manifest))
    assert any(_comments(files)), "the program has no want comment"
    lines = [(key, "missing") for key in wanted.keys() - found.keys()]
    lines += [(key, "surplus") for key in found.keys() - wanted.keys()]
    lines += [(key, fault) for key in wanted.keys() & found.keys() for fault in _faults(wanted[key], found[key])]
    for place, want in _comments(files):
        if "setting" in want:
            settings = [each for each in _settings(manifest) if each["setting"] == want["setting"]]
            faults = _faults(want, settings[0]) if settings else ["missing"]
            lines += [((*place, want["setting"]), fault) for fault in faults]
    return [f"{file}:{line}: {what}: {fault}" for (file, line, what), fault in sorted(lines)]


def _comments(files):
    for path, text in files.items():
        for number, line in enumerate(text.splitlines(), 1):
            for comment in re.split(r" want ", line.partition("// want ")[2]):
                if want := dict(word.split(":", 1) for word in shlex.split(comment)):
                    assert want.keys() <= _KEYS, f"{path}:{number}: unknown key in {comment}"
                    assert want.keys() & {"action", "gap", "setting"}, f"{path}:{number}: {comment} is about nothing"
                    yield (path, number), want


def _wanted(files):
    for place, want in _comments(files):
        if "gap" in want:
            yield (*place, f"gap {want.pop('gap')}"), want
        elif "action" in want:
            for action, root in product(want.pop("action").split(","), want.pop("root", "startup").split(",")):
                yield (*place, f"{action} from {root}"), want if "covers" in want else {"gate": "always"} | want


def _found(manifest):
    for gap in manifest["gaps"]:
        yield (gap["at"]["file"], gap["at"]["line"], f"gap {gap['kind']}"), {}
    for name, action in manifest["actions"].items():
        for use in action["uses"]:
            root = use["root"].rpartition("/")[2].removeprefix("app.")
            terms = [" & ".join(_atom(atom, manifest) for atom in term) for term in use["gate"]["any_of"]]
            gate = " | ".join(terms) or "always"
            facts = {
                "gate": gate,
                "covers": gate,
                "effect": use["on_denied"]["effect"],
                "condition": use["on_denied"].get("condition"),
                "interval": use["interval_seconds"],
                "state": [condition["text"] for condition in use["conditions"]],
            }
            yield (use["site"]["file"], use["site"]["line"], f"{name} from {root}"), facts


def _settings(manifest):
    for name, setting in manifest["settings"].items():
        yield {"setting": _setting(name, manifest), "default": setting["default"], "env": setting.get("env")}


def _faults(want, found):
    return [f"{key} is {found[key]}, not {value}" for key, value in want.items() if not _agrees(key, value, found[key])]


def _agrees(key, wanted, found):
    if key == "gate":
        return _terms(wanted) == _terms(found)
    if key == "covers":
        return all(any(wider <= term for wider in _terms(found)) for term in _terms(wanted))
    return wanted in found if key == "state" else wanted == str(found)


def _terms(gate):
    return {frozenset(atom.strip() for atom in term.split("&")) - {"always"} for term in gate.split("|")}


def _setting(name, manifest):
    setting = manifest["settings"][name]
    return f"--{name}" if setting.get("flag") or setting.get("entry_of") else f"${name}"


def _atom(atom, manifest):
    subject = atom["subject"]
    name = subject.get("kind") or _setting(subject["setting"], manifest)
    name = ".".join([name, *subject.get("path", ())]).replace(".[]", "[]")
    part = "({}{})".format(*subject["part"]) if "part" in subject else ""
    return f"{'!' * atom.get('negated', False)}{name}{part}{_SIGNS[atom.get('test', 'set')]}{atom.get('value', '')}"
