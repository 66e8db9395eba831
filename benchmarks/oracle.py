"""Check gates against Go itself: build generated programs, run them under every setting, and compare with `needs`.

    pip install ".[test]"
    python benchmarks/oracle.py [--programs 1000] [--first 0] [--constructs] [--keep DIR]

Exits 1 if a call that happened was latent or absent. Needs Go 1.23 or later on PATH, and no network.
"""

import argparse
import multiprocessing
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.oracle.generator import CONSTRUCTS, mixed, single
from tests.oracle.harness import COMBINATIONS, faults, judge, run

SECONDS_PER_PROGRAM = 120


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--programs", type=int, default=1000, help="how many programs to generate")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--constructs", action="store_true", help="instead, one program and one line per construct")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the programs in DIR/analysed")
    args = parser.parse_args()
    seeds = range(args.first, args.first + args.programs)
    programs = list(map(single, CONSTRUCTS) if args.constructs else map(mixed, seeds))

    total: Counter[tuple[bool, bool]] = Counter()
    with tempfile.TemporaryDirectory() as scratch, multiprocessing.Pool() as pool:
        directory = (args.keep or Path(scratch)).absolute()
        called = run(programs, directory / "built")
        jobs = [pool.apply_async(judge, (p, called[p.name], directory / "analysed" / p.name)) for p in programs]
        for program, job in zip(programs, jobs, strict=True):
            try:
                outcomes = job.get(SECONDS_PER_PROGRAM)
            except Exception as error:
                error.add_note(f"while analysing {program.name}")
                raise
            counts = Counter((each.happened, each.ruled_out) for each in outcomes)
            total += counts
            if args.constructs:
                print(f"{program.name:40} {_precision(counts)}")
            for line in faults(program, outcomes):
                print(line)

    sites = sum(len(program.sites) for program in programs)
    print(f"{len(programs)} programs, {sites} sites, each under {len(COMBINATIONS)} combinations of settings")
    print(f"happened, yet latent or absent:       {total[True, True]} of {total[True, True] + total[True, False]}")
    print(f"did not happen, and latent or absent: {_precision(total)}")
    return int(total[True, True] > 0)


def _precision(counts: Counter[tuple[bool, bool]]) -> str:
    idle = counts[False, True] + counts[False, False]
    return f"{counts[False, True]} of {idle} ({counts[False, True] / idle:.1%})" if idle else "0 of 0"


if __name__ == "__main__":
    sys.exit(main())
