"""Deliver a command's result to standard output or a file."""

import sys
from pathlib import Path

from analyzer.errors import CallpathError
from analyzer.files import write_atomically
from analyzer.render.style import Style, style_for


def write_output(content: str | bytes, path: str | Path | None) -> None:
    """Write `content` as it is. On failure an existing file is left as it was."""
    to_stdout = path is None or path == "-"
    try:
        if to_stdout:
            sys.stdout.write(content if isinstance(content, str) else content.decode())
            sys.stdout.flush()
        else:
            data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
            write_atomically(Path(str(path)), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CallpathError(f"cannot write {'standard output' if to_stdout else path}: {error.strerror}") from None


def output_style(path: str | Path | None) -> Style:
    """The style for text that goes to `path`: coloured only on a terminal."""
    return style_for(sys.stdout) if path is None or path == "-" else Style()
