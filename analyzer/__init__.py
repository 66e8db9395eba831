"""The IAM permissions that a Go program needs, read from its source.

The names of `analyzer.api` can be imported from here. They are loaded on first use, so that commands start quickly.
"""

from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "CallpathError",
    "CallpathWarning",
    "Config",
    "Policy",
    "Selection",
    "check",
    "diff",
    "explain",
    "formatted",
    "get_manifest",
    "history",
    "needs",
    "report",
]

if TYPE_CHECKING:
    from analyzer.api import check, diff, explain, formatted, get_manifest, history, needs, report
    from analyzer.errors import CallpathError, CallpathWarning
    from analyzer.evidence.inputs import Config, Policy
    from analyzer.pipeline.selection import Selection
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        import analyzer.api

        return getattr(analyzer.api, name)
