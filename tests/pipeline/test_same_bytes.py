"""The same source gives the same manifest, however it is saved and whatever the hash seed."""

import codecs
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "controller"


def test_hash_seeds_and_cache_state(tmp_path):
    def run(seed, cache):
        command = [sys.executable, "-m", "analyzer", "manifest", EXAMPLE, "--cache-dir", tmp_path / cache]
        return subprocess.run(
            command, capture_output=True, check=True, env={**os.environ, "PYTHONHASHSEED": seed}
        ).stdout

    assert len({run("1", "a"), run("2", "b"), run("3", "c"), run("4", "a")}) == 1


@pytest.mark.parametrize(
    "save", [lambda data: codecs.BOM_UTF8 + data, lambda data: data.replace(b"\n", b"\r\n"), bytes.rstrip]
)
def test_go_files_as_people_save_them(callpath, tmp_path, save):
    copy = shutil.copytree(EXAMPLE, tmp_path / "copy")
    before = callpath("manifest", copy)
    for file in copy.rglob("*.go"):
        file.write_bytes(save(file.read_bytes()))
    assert before.json["actions"]
    assert callpath("manifest", copy) == before


@pytest.mark.skipif(sys.platform != "linux", reason="callpath forks only on Linux")
def test_one_core_or_two(tmp_path):
    def run(threshold):
        script = (
            "import os; from analyzer.pipeline import engine; from analyzer.cli.main import main;"
            f"engine._WORTH_A_SECOND_CORE = {threshold}; os.sched_getaffinity = lambda _: (0, 1);"
            "os.register_at_fork(after_in_parent=lambda: os.write(2, b'forked ')); main()"
        )
        command = [sys.executable, "-c", script, "manifest", EXAMPLE, "--cache-dir", tmp_path / str(threshold)]
        return subprocess.run(command, capture_output=True, check=True)

    two, one = run(0), run(10**9)
    assert (two.stderr.count(b"forked"), one.stderr.count(b"forked")) == (2, 0)
    assert two.stdout == one.stdout
