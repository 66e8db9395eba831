"""Seeds for fuzz tests: a quick few, and more for as long as CALLPATH_FUZZ_SECONDS says."""

import os
import time
from itertools import count, takewhile


def seeds(quick):
    first = int(os.environ.get("CALLPATH_FUZZ_SEED", 0))
    deadline = time.monotonic() + float(os.environ.get("CALLPATH_FUZZ_SECONDS", 0))
    return takewhile(lambda seed: seed < first + quick or time.monotonic() < deadline, count(first))
