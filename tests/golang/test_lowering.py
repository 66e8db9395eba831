"""Lowering must cope with any text, and lose no call. CALLPATH_FUZZ_SECONDS and CALLPATH_TEST_GOROOT=1 do more."""

import os
import random
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from analyzer.golang.file import FileSyntax
from analyzer.golang.syntax import parse
from analyzer.pipeline.engine import _roomy_process
from tests.fuzzing import seeds
from tests.programs.archive import programs, write

PROGRAMS = [
    files
    for archive in sorted((Path(__file__).parents[1] / "programs").glob("*.txtar"))
    for files in programs(archive.read_text()).values()
]


def calls_in(bodies):
    return sum(len(body.calls) + calls_in(closure.body for closure in body.closures) for body in bodies)


def written_calls(node):
    count, nodes = 0, [node]
    for each in nodes:
        count += each.type in ("call_expression", "type_conversion_expression")
        nodes += each.named_children if not each.type.endswith("_type") else ()
    return count


def test_the_standard_library_lowers_with_every_call():
    if not shutil.which("go"):
        pytest.skip("needs go on PATH")
    root = Path(subprocess.run(["go", "env", "GOROOT"], capture_output=True, text=True, check=True).stdout.strip())
    files = [file for file in sorted((root / "src").resolve().rglob("*.go")) if file.is_file()]
    assert len(files) > 1000
    for file in files if os.environ.get("CALLPATH_TEST_GOROOT") else random.Random(0).sample(files, 120):
        syntax = FileSyntax(source := file.read_bytes())
        with _roomy_process(), ThreadPoolExecutor(1) as thread:  # As the engine does: some expressions are very long.
            thread.submit(syntax.lower).result()
        if "testdata" not in file.parts and not (tree := parse(source)).has_error:
            written = sum(written_calls(node) for node in tree.children if node.type.startswith(("func", "method")))
            assert calls_in(function.body for function in syntax.functions) >= written, file


def mutated(text, rng):
    tokens = re.findall(r"\w+|\s+|.", text.replace("\n\n", ""))
    for _ in range(rng.choice((1, 1, 2, 5))):
        at, other = rng.randrange(len(tokens)), rng.choice([*re.findall(r"\w+|\S", text), "\n", "\x00", "é"])
        tokens[at : at + rng.choice((0, 1, 1, 3))] = rng.choice(([], [other], [other, " "], tokens[at : at + 9] * 2))
        tokens = tokens or [""]
    return "".join(tokens[: rng.randrange(len(tokens)) + 1] if rng.random() < 0.1 else tokens)


def test_damaged_programs_give_a_manifest_or_an_error(callpath, tmp_path):
    for seed in seeds(60):
        rng = random.Random(seed)
        files = rng.choice(PROGRAMS)
        write({**files, "main.go": mutated(files["main.go"], rng)}, tmp_path / "program")
        result = callpath("manifest", tmp_path / "program", "--main", ".")
        assert result.status in (0, 2) and "Traceback" not in result.err and "too deep" not in result.err, (
            seed,
            result.err,
        )
        shutil.rmtree(tmp_path / "program")
