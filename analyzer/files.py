"""Write files so that no reader, and no later run, ever sees half of one."""

import os
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` whole, or raise OSError and leave it as it was."""
    if path.exists() and not path.is_file():
        # A pipe or a device such as /dev/stdout must be written to, not replaced.
        path.write_bytes(data)
        return
    path = path.resolve()
    if path.exists():
        # Renaming would get round a read-only file's protection.
        os.close(os.open(path, os.O_WRONLY))
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            file.write(data)
        with suppress(FileNotFoundError):
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
