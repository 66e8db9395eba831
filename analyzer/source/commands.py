"""Run git: either on local data alone, or against a remote that may hang or ask for a password."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from analyzer.errors import CallpathError, TransientError
from analyzer.source.urls import scrub, without_credentials

SILENCE_SECONDS = 30

# A partial clone would otherwise fetch what it lacks by itself: one blob at a time, into a user's repository, and,
# from a shallow remote, in an endless recursion.
_NO_LAZY_FETCH = {"GIT_NO_LAZY_FETCH": "1"}
LOCAL_ONLY = _NO_LAZY_FETCH | {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_REPLACE_OBJECTS": "1"}
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
# Set when callpath runs in a git hook, for the hook's repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


class GitError(TransientError):
    """A git command failed."""


def local_git(git_dir: Path | None, *arguments: str, stdin: bytes = b"", may_find_nothing: bool = False) -> str:
    """The output of a command that only reads. Status 1 is how several of them say that nothing matched."""
    process = _start(git_dir, arguments, LOCAL_ONLY)
    output, complaint = process.communicate(stdin)
    if process.returncode and not (may_find_nothing and process.returncode == 1):
        raise GitError(f"git cannot read {git_dir or 'its configuration'}: {_reason(complaint)}")
    return output.decode(errors="replace")


def remote_git(git_dir: Path | None, url: str, *arguments: str, stdin: bytes = b"") -> str:
    """The output of a command that contacts `url`, which `arguments` must name without its credentials."""
    public, patience = without_credentials(url), _patience()
    config = {"core.hooksPath": os.devnull, "gc.auto": "0", "maintenance.auto": "false", "protocol.ext.allow": "never"}
    if public != url:
        config[f"url.{url}.insteadOf"] = public
    process = _start(git_dir, arguments, _NO_LAZY_FETCH | _NO_PROMPTS | _as_environment(config))
    try:
        output, complaint = _wait_while_it_talks(process, stdin, patience)
    except subprocess.TimeoutExpired:
        hint = "check the network, or set CALLPATH_GIT_TIMEOUT to more seconds"
        raise GitError(f"cannot fetch {public}: no answer for {patience:g} s", hint) from None
    finally:
        _stop(process)
    if process.returncode:
        reason = scrub(_reason(complaint), url)
        if any(sign in reason for sign in ("prompts disabled", "Authentication failed", "Permission denied (")):
            hint = "check the URL; for a private repository, set up a git credential helper or an SSH agent"
            raise GitError(f"cannot fetch {public}: it wants credentials, and callpath never prompts", hint)
        raise GitError(f"cannot fetch {public}: {reason}", "check the URL and the network, or give a local clone")
    return output.decode(errors="replace")


def _start(git_dir: Path | None, arguments: Sequence[str], extra: Mapping[str, str]) -> subprocess.Popen[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    environment.update(extra, LC_ALL="C")
    if git_dir:
        environment["GIT_DIR"] = str(git_dir)
    pipe = subprocess.PIPE
    try:
        # In a session of its own, SSH has no terminal to prompt on, and git can be stopped with its helpers.
        return subprocess.Popen(
            ["git", *arguments], env=environment, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        hint = "install git, or give a directory or a stored manifest"
        raise TransientError(f"cannot run git: {error.strerror}", hint) from None


def _wait_while_it_talks(process: subprocess.Popen[bytes], stdin: bytes, patience: float) -> tuple[bytes, bytes]:
    heard, unsent = 0, stdin or None
    while True:
        try:
            return process.communicate(unsent, patience)
        except subprocess.TimeoutExpired as timeout:
            so_far = len(timeout.stdout or b"") + len(timeout.stderr or b"")
            if so_far == heard:
                raise
            heard, unsent = so_far, None


def _stop(process: subprocess.Popen[bytes]) -> None:
    with process, suppress(ProcessLookupError):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


def _as_environment(config: Mapping[str, str]) -> dict[str, str]:
    """Configuration that is on no command line and in no file, after any that the user passes the same way."""
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    environment = {"GIT_CONFIG_COUNT": str(first + len(config))}
    for index, (key, value) in enumerate(config.items(), first):
        environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return environment


def _patience() -> float:
    text = os.environ.get("CALLPATH_GIT_TIMEOUT") or str(SILENCE_SECONDS)
    with suppress(ValueError):
        if 0 < float(text) <= 86400:
            return float(text)
    raise CallpathError(f'CALLPATH_GIT_TIMEOUT is "{text}", which is not a number of seconds up to a day')


def _reason(complaint: bytes) -> str:
    lines = [line.strip() for line in complaint.decode(errors="replace").splitlines() if line.strip()]
    telling = [line for line in lines if line.startswith(("fatal:", "error:", "ssh:")) or "denied" in line]
    return (telling or lines[-1:] or ["git failed"])[0].removeprefix("fatal: ").removeprefix("error: ")
