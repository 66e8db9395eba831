"""Seeds for fuzz tests: a quick few, and more for as much CPU time as CALLPATH_FUZZ_SECONDS says."""

import os
import time
from itertools import count, takewhile


def seeds(quick):
    first = int(os.environ.get("CALLPATH_FUZZ_SEED", 0))
    deadline = time.process_time() + float(os.environ.get("CALLPATH_FUZZ_SECONDS", 0))
    return takewhile(lambda seed: seed < first + quick or time.process_time() < deadline, count(first))
