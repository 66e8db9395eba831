import json
import random

import pytest
import yaml

from analyzer import documents
from analyzer.documents import Tagged, line_of, load_documents, parse_documents, parse_json
from analyzer.errors import CallpathError
from tests.fuzzing import seeds


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("text", ["# é\nname: é\nitems:\n  - 1\n", '{\n\t"name": "é",\n"items": [\n1]}\n'])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end, text):
    path = tmp_path / "file"
    path.write_bytes(text.replace("\n", line_end).encode(encoding))
    [document] = load_documents(path)
    assert document == {"name": "é", "items": [1]}
    assert (line_of(document, "name"), line_of(document["items"], 0)) == (2, 4)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("yes", True),
        ("Off", False),
        ("'no'", "no"),
        ("~", None),
        ("", None),
        ("2012-10-17", "2012-10-17"),
        ("12:30", "12:30"),
        ("0644", 420),
        ("1_000", 1000),
        ("1e3", 1000.0),
        ("1.2.3", "1.2.3"),
        ("!!str 5", "5"),
        ("!!python/name:os.system x", "x"),
    ],
)
def test_scalars_are_typed_as_helm_types_them(text, value):
    [document] = parse_documents(f"key: {text}", "f")
    assert (document["key"], type(document["key"])) == (value, type(value))


def test_tags_merges_repeats_and_empty_documents():
    text = "---\n---\nbase: &b {a: 1, c: 2}\nuse:\n  <<: *b\n  a: 3\non: !Sub |\n  text\nx: 1\nx: 2\n---\n# nothing\n"
    [document] = parse_documents(text, "f")
    assert document["use"] == {"a": 3, "c": 2}
    assert document["on"] == Tagged("!Sub", "text\n", 8)
    assert (document["x"], document.repeated, document["use"].repeated) == (2, ["x"], [])


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))
DEEP_BY_ALIAS = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("f.yaml", "a: 1\nb: [\n}", "f.yaml:3: not valid YAML"),
        ("f.yaml", "a: 1\nb: \x01", "f.yaml:2: not valid YAML"),
        ("f.json", '{\n"a": 1\n"b": 2}', "f.json:3: not valid JSON"),
        ("f.yaml", "a: {{ .Values.a }}", "f.yaml:1: a key must be plain text"),
        ("f.yaml", "a: &a [*a]", "alias *a"),
        ("f.yaml", "!%ed%a0%80 a", "not UTF-8"),
        ("f.json", '["\\ud83d"]', "f.json:1: a string holds half"),
        ("f.yaml", BOMB, "limit of 1,000,000 values"),
        ("f.json", "[" + "0," * 1_000_001, "limit of 1,000,000 values"),
        ("f.yaml", "[" * 100_000, "nested deeper"),
        ("f.yaml", DEEP_BY_ALIAS, "nested deeper"),
        ("f.yaml", "- " * 100_000, "nested deeper"),
        ("f.json", "[" * 100_000, "nested deeper"),
        ("f.json", "[" * 101 + "]" * 101, "nested deeper"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_is_refused_with_its_cause(name, text, message):
    with pytest.raises(CallpathError) as caught:
        parse_documents(text, name)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("text", "cause"), [("```yaml\na: 1", "fence"), ("a:\xa01\nb: 2", "no-break"), ("a:\n\tb: 1", "tabs")]
)
def test_what_pasting_leaves_is_named(text, cause):
    with pytest.raises(CallpathError) as caught:
        parse_documents(text, "f")
    assert cause in caught.value.hint


def test_unreadable_files(tmp_path, monkeypatch):
    path = tmp_path / "f"
    with pytest.raises(CallpathError, match="cannot read"):
        load_documents(path)
    path.write_bytes(b"a: 1\nb: caf\xe9\n")
    with pytest.raises(CallpathError, match="f:2: not valid UTF-8"):
        load_documents(path)
    monkeypatch.setattr(documents, "MAX_BYTES", 5)
    with pytest.raises(CallpathError, match="larger than the limit"):
        load_documents(path)


def random_value(rng, depth=0):
    text = "".join(rng.choices('ab"\\{}[]:, \n#é😀', k=rng.randrange(5)))
    choice = rng.randrange(4 if depth < 4 else 2)
    if choice == 2:
        return [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    if choice == 3:
        return {f"{text}{n}": random_value(rng, depth + 1) for n in range(rng.randrange(4))}
    return text if choice else rng.choice([None, True, -5, 2.5])


def test_generated_documents_read_back_and_damaged_ones_never_crash():
    for rng in map(random.Random, seeds(300)):
        value = [random_value(rng)]
        assert parse_json(json.dumps(value, indent=rng.choice([None, "\t"])), "f") == value
        text = yaml.safe_dump(value)
        assert parse_documents(text, "f") == [value]
        cut = rng.randrange(len(text))
        try:
            parse_documents(text[:cut] + rng.choice("&*!%{[|>\0\t") + text[cut:], "f")
        except CallpathError as error:
            assert str(error).startswith("f:")
