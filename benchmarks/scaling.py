"""Time and memory on generated inputs of two sizes, the second ten times the first.

    python benchmarks/scaling.py [SHAPE...]
    python benchmarks/scaling.py --write SHAPE SIZE DIRECTORY     # one input, to profile

A Go program is analysed, and a Terraform module checked against a stored manifest of Karpenter. Start-up, measured on
the same shape at size 1, is subtracted from both sizes before they are compared.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from shapes import SHAPES, Files

MANIFEST = Path(__file__).parents[1] / "examples" / "manifests" / "karpenter-v1.14.1.json"


def write(files: Files, directory: str) -> None:
    for name, text in files.items():
        Path(directory, name).parent.mkdir(parents=True, exist_ok=True)
        Path(directory, name).write_text(text)


def measure(files: Files) -> tuple[float, float]:
    """The CPU seconds and peak MiB of one run: the best of three."""
    runs = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as directory:
            write(files, directory)
            work = ["manifest"] if "go.mod" in files else ["check", MANIFEST, "--defaults", "--policy"]
            command = [sys.executable, "-m", "analyzer", *work, directory, "--cache-dir", f"{directory}/cache"]
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            if os.waitstatus_to_exitcode(status) not in (0, 1):
                sys.exit(f"callpath failed with status {status}")
            runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(runs)


def main() -> None:
    if sys.argv[1:2] == ["--write"]:
        write(SHAPES[sys.argv[2]][1](int(sys.argv[3])), sys.argv[4])
        return
    print("| Shape | Sizes | Seconds | MiB | Time grows | Memory grows |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or SHAPES:
        size, generate = SHAPES[name]
        base, small, large = (measure(generate(each)) for each in (1, size, 10 * size))
        growth = [
            (big - floor) / max(little - floor, 0.01) for floor, little, big in zip(base, small, large, strict=True)
        ]
        figures = (
            f"{small[0]:.2f}, {large[0]:.2f} | {small[1]:.0f}, {large[1]:.0f} | {growth[0]:.1f}x | {growth[1]:.1f}x"
        )
        print(f"| {name} | {size}, {10 * size} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
