"""Run callpath and iam-policy-autopilot as whole processes on the same Karpenter tags.

    pip install ".[benchmark]"
    python benchmarks/compare.py [--runs 5] [--releases v0.19.0..] [--skip-sweep]

The peer is given the non-test Go files of cmd/ and pkg/, already on disk; callpath reads git, and core as well.
Runs alternate between the two, and medians are reported. Memory is the peak of the largest single process.
An operation of the peer's counts as right if any service that it offers for it is right. The true actions in
karpenter-actions.json are model-labelled.
"""

import argparse
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
CACHE = HERE.parent / "cache" / "benchmarks"
OLD, NEW = "v0.33.1", "v1.14.1"
ENVIRONMENT = os.environ | {
    "CALLPATH_CACHE": str(CACHE),
    "DISABLE_IAM_POLICY_AUTOPILOT_TELEMETRY": "true",
    "AWS_EC2_METADATA_DISABLED": "true",
}


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: float
    output: bytes = b""


def measure(*command: object) -> Run:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors, env=ENVIRONMENT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{command[:3]} failed:\n{errors.read().decode()}")
        unit = 2**20 if sys.platform == "darwin" else 2**10
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit, output.read())


def installed(name: str) -> str:
    beside_python = shutil.which(name, path=os.path.dirname(sys.executable))
    return beside_python or shutil.which(name) or sys.exit(f'{name} is not installed: pip install ".[benchmark]"')


def callpath(*arguments: object) -> Run:
    return measure(installed("callpath"), *arguments)


def cold(*arguments: object) -> Run:
    callpath("cache", "clear", "--keep-clones")
    return callpath(*arguments, "--offline")


def peer(tag: str, *options: str) -> Run:
    with tempfile.TemporaryDirectory() as directory:
        measure(sys.executable, __file__, "--export", tag, directory)
        files = sorted(Path(directory).rglob("*.go"))
        return measure(installed("iam-policy-autopilot"), "extract-sdk-calls", *files, *options)


def export(tag: str, directory: str) -> None:
    """Run in a process of its own: a child's peak memory starts from its parent's, so the parent stays small."""
    from analyzer.pipeline.opening import open_workspace

    with open_workspace(tag) as (workspace, _):
        for path in [*workspace.tree.walk("cmd"), *workspace.tree.walk("pkg")]:
            if path.endswith(".go") and not path.endswith("_test.go"):
                Path(directory, path).parent.mkdir(parents=True, exist_ok=True)
                Path(directory, path).write_bytes(workspace.tree.read(path))


def medians(runs: int, *jobs: Callable[[], Run]) -> list[Run]:
    rounds = [[job()[:3] for job in jobs] for _ in range(runs)]
    return [Run(*map(statistics.median, zip(*samples, strict=True))) for samples in zip(*rounds, strict=True)]


def table(*headings: str) -> None:
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")


def row(work: str, ours: Run, theirs: Run) -> None:
    figures = [f"{run.seconds:.2f} | {run.cpu_seconds:.2f} | {run.mebibytes:.0f}" for run in (ours, theirs)]
    print(f"| {work} | {figures[0]} | {figures[1]} | {ours.seconds / theirs.seconds:.2f} |", flush=True)


def time_one_release(runs: int, scratch: Path) -> None:
    for tag in (OLD, NEW):
        ours, theirs = medians(runs, lambda tag=tag: cold("manifest", tag), lambda tag=tag: peer(tag))
        row(f"`manifest {tag}`, empty cache", ours, theirs)
    callpath("manifest", OLD)
    callpath("policy", NEW, "--defaults", "-o", scratch / "policy.json")
    questions = [
        ("manifest", NEW),
        ("needs", NEW, "--defaults"),
        ("explain", NEW, "ec2:DescribeInstanceStatus"),
        ("diff", OLD, NEW),
        ("check", NEW, "--defaults", "--policy", scratch / "policy.json"),
    ]
    jobs = [lambda question=question: callpath(*question, "--offline") for question in questions]
    theirs, *answers = medians(runs, lambda: peer(NEW), *jobs)
    for question, ours in zip(questions, answers, strict=True):
        row(f"`{question[0]}`, analysed before", ours, theirs)


def time_every_release(releases: str, scratch: Path) -> None:
    callpath("manifest", releases, "-o", scratch / "first")  # Brings every git object, so that no fetch is timed.
    ours = cold("manifest", releases, "-o", scratch / "timed")
    tags = [each["ref"] for each in json.loads((scratch / "timed/index.json").read_text())["manifests"].values()]
    seconds, cpu_seconds, mebibytes = zip(*(peer(tag)[:3] for tag in tags), strict=True)
    row(f"{len(tags)} releases, empty cache", ours, Run(sum(seconds), sum(cpu_seconds), max(mebibytes)))


def score(tag: str, tool: str, claims: Sequence[set[str]], truth: set[str]) -> None:
    """Each claim is the set of actions that one reported operation may mean."""
    right, found = sum(bool(claim & truth) for claim in claims), len(truth & set().union(*claims))
    precision = f"{right}/{len(claims)} = {right / max(1, len(claims)):.0%}"
    print(f"| {tag} | {tool} | {precision} | {found}/{len(truth)} = {found / len(truth):.0%} |")


def score_both() -> None:
    for tag, called in json.loads((HERE / "karpenter-actions.json").read_text())["called"].items():
        actions = json.loads(callpath("manifest", tag).output)["actions"]
        score(tag, "callpath", [{name} for name, action in actions.items() if action["uses"]], set(called))
        services = sorted({action.partition(":")[0] for action in called})
        for tool, options in (("peer", ()), ("peer, told the services", ("--service-hints", *services))):
            claims: dict[str, set[str]] = {}
            for call in json.loads(peer(tag, *options).output):
                claims.setdefault(call["Name"], set()).update(f"{s}:{call['Name']}" for s in call["PossibleServices"])
            score(tag, tool, list(claims.values()), set(called))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=5, help="runs of each single-release measurement")
    parser.add_argument("--releases", default="v0.19.0..", help="the range of the sweep")
    parser.add_argument("--skip-sweep", action="store_true", help="leave out the sweep, which takes minutes")
    parser.add_argument("--export", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.export:
        export(*args.export)
        return
    print(f"{os.cpu_count()} cores, {platform.machine()}, {platform.system()}, Python {platform.python_version()}")
    table("Tag", "Tool", "Precision", "Recall")
    score_both()
    table("Work", "Wall s", "CPU s", "MiB", "Peer wall s", "Peer CPU s", "Peer MiB", "Wall ratio")
    with tempfile.TemporaryDirectory() as scratch:
        time_one_release(args.runs, Path(scratch))
        if not args.skip_sweep:
            time_every_release(args.releases, Path(scratch))


if __name__ == "__main__":
    main()
