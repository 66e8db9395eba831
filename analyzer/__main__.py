"""`python -m analyzer` is `callpath`."""

import sys

from analyzer.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
