"""Remotes, clones and users' repositories, when things change or go wrong."""

import base64
import os
import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from analyzer.errors import CallpathError, CallpathWarning
from analyzer.pipeline.opening import open_workspace
from tests.repositories import calling, git, program, snapshot


def main_go(version, repo, **options):
    with open_workspace(version, repo=str(repo), **options) as (workspace, _):
        return workspace.tree.read("main.go").decode()


def clone_in(cache):
    [clone] = cache.glob("repositories/*.git")
    return clone


def test_a_clone_is_blobless_and_fetches_in_bulk(repo, cache):
    repo.commit({f"p{n}/a.go": f"package p{n}" for n in range(30)} | {"site/video.bin": "large"}, "v2.0.0")
    with open_workspace("v2.0.0", repo=repo.url) as (workspace, _):
        assert [workspace.tree.read(f"p{n}/a.go") for n in range(30)] == [b"package p%d" % n for n in range(30)]
        assert len(list(clone_in(cache).glob("objects/pack/*.pack"))) == 2
        missing = git(clone_in(cache), "rev-list", "--objects", "--missing=print", "v2.0.0")
        assert "?" + git(repo.path, "hash-object", "site/video.bin") in missing
        assert workspace.tree.read("site/video.bin") == b"large"


def test_a_remote_that_cannot_filter(repo):
    git(repo.path, "config", "uploadpack.allowFilter", "false")
    assert main_go("v1.0.0", repo.url) == calling("DescribeVpcs")


def test_moved_new_and_deleted_refs(repo):
    assert main_go("main", repo.url) == main_go("latest", repo.url) == calling("DescribeSubnets")
    repo.commit(program("Moved"), "v1.0.0")
    assert main_go("v1.0.0", repo.url) == main_go("main", repo.url) == calling("Moved")
    repo.commit(program("New"), "v1.2.0")
    assert main_go("latest", repo.url) == calling("New")
    git(repo.path, "tag", "--delete", "v1.2.0")
    assert main_go("latest", repo.url) == calling("DescribeSubnets")


def test_a_commit_on_no_branch(repo):
    commit = repo.commit(program("Proposed"))
    git(repo.path, "update-ref", "refs/pull/1/head", commit)
    git(repo.path, "update-ref", "refs/heads/main", "v1.1.0^{commit}")
    assert main_go(commit, repo.url) == calling("Proposed")


def test_offline_uses_only_the_cache(repo):
    with pytest.raises(CallpathError, match="not in the cache"):
        main_go("v1.0.0", repo.url, offline=True)
    main_go("v1.0.0", repo.url)
    repo.commit(program("Moved"), "v1.0.0")
    assert main_go("v1.0.0", repo.url, offline=True) == calling("DescribeVpcs")
    with pytest.raises(CallpathError, match="not in the cache"):
        main_go("v1.1.0", repo.url, offline=True)


def test_an_unreachable_remote_is_an_error_unless_the_cache_has_the_answer(repo, tmp_path):
    main_go("v1.0.0", repo.url)
    shutil.rmtree(repo.path)
    with pytest.warns(CallpathWarning, match="cannot fetch"):
        assert main_go("v1.0.0", repo.url) == calling("DescribeVpcs")
    with pytest.warns(CallpathWarning), pytest.raises(CallpathError, match="cannot fetch"):
        main_go("v1.1.0", repo.url)
    with pytest.raises(CallpathError, match="cannot fetch"):
        main_go("v1.0.0", repo.url, cache_dir=tmp_path / "empty")


@pytest.mark.parametrize("pattern", ["HEAD", "config", "packed-refs", "objects/pack/*.pack", "objects/pack/*.idx"])
@pytest.mark.parametrize("damage", ["truncate", "garble", "remove"])
def test_a_damaged_clone_is_replaced(repo, cache, pattern, damage):
    main_go("v1.0.0", repo.url)
    paths = list(clone_in(cache).glob(pattern))
    assert paths
    for path in paths:
        data = path.read_bytes()
        path.unlink()
        if damage != "remove":
            half = data[: len(data) // 2]
            path.write_bytes(half if damage == "truncate" else half.ljust(len(data), b"\xff"))
    assert main_go("v1.0.0", repo.url) == calling("DescribeVpcs")
    assert main_go("v1.1.0", repo.url) == calling("DescribeSubnets")


def test_what_a_killed_fetch_leaves_does_not_block_the_next(repo, cache):
    main_go("v1.0.0", repo.url)
    for lock in ("packed-refs.lock", "refs/tags/v1.0.0.lock"):
        (clone_in(cache) / lock).touch()
    repo.commit(program("Moved"), "v1.0.0")
    assert main_go("v1.0.0", repo.url) == calling("Moved")


def test_nothing_in_a_cached_clone_is_run(repo, cache, tmp_path):
    main_go("v1.0.0", repo.url)
    hook = clone_in(cache) / "hooks" / "reference-transaction"
    hook.parent.mkdir()
    hook.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    hook.chmod(0o755)
    git(clone_in(cache), "config", "remote.origin.uploadpack", str(hook))
    repo.commit(program("Moved"), "v1.0.0")
    assert main_go("v1.0.0", repo.url) == calling("Moved")
    assert not (tmp_path / "ran").exists()


def test_a_read_only_cache_is_read_and_not_written(repo, cache, monkeypatch):
    main_go("v1.0.0", repo.url)
    before = snapshot(cache / "repositories")
    # Permission bits do not stop root, which CI often is.
    monkeypatch.setattr(os, "access", lambda path, mode, **_: not str(path).startswith(str(cache)))
    assert main_go("v1.1.0", repo.url) == calling("DescribeSubnets")
    repo.commit(program("Moved"), "v1.0.0")
    assert main_go("v1.0.0", repo.url) == calling("Moved")
    assert snapshot(cache / "repositories") == before


@pytest.mark.parametrize("spelling", ["https://github.com/o/app", "https://github.com/o/app.git", "github.com/o/app"])
def test_a_rewritten_url_is_read_in_place(repo, cache, spelling):
    url, before = repo.stand_in_for("https://github.com/o/app"), snapshot(repo.path)
    with open_workspace("v1.0.0", repo=spelling, offline=True) as (workspace, _):
        assert workspace.tree.location("main.go", 1).url == f"{url}/blob/{workspace.source.commit}/main.go#L1"
    assert snapshot(repo.path) == before
    assert not (cache / "repositories").exists()


def test_a_local_clone_links_to_its_origin_without_credentials(repo):
    git(repo.path, "remote", "add", "origin", "https://me:secret@github.com/o/app.git")
    with open_workspace("v1.0.0", repo=str(repo.path)) as (workspace, _):
        assert workspace.source.repo == "https://github.com/o/app"


def test_a_users_partial_clone_is_never_fetched_into(repo, tmp_path):
    git(tmp_path, "clone", "--filter=blob:none", repo.url, "partial")
    before = snapshot(tmp_path / "partial")
    assert main_go("v1.1.0", tmp_path / "partial") == calling("DescribeSubnets")
    with pytest.raises(CallpathError, match=r"lacks the content of main\.go"):
        main_go("v1.0.0", tmp_path / "partial")
    assert snapshot(tmp_path / "partial") == before


def test_a_shallow_clone(repo, tmp_path, monkeypatch):
    git(tmp_path, "clone", "--depth=1", repo.url, "shallow")
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    for place in (tmp_path / "shallow", (tmp_path / "shallow").as_uri()):
        assert main_go("v1.1.0", place) == calling("DescribeSubnets")
    with pytest.raises(CallpathError) as caught:
        main_go("v1.0.0", tmp_path / "shallow")
    assert "--unshallow" in caught.value.hint
    assert "git fetch" not in (tmp_path / "trace").read_text()


def test_a_linked_work_tree_and_a_hooks_environment(repo, make_repo, tmp_path, monkeypatch):
    git(repo.path, "worktree", "add", tmp_path / "linked", "v1.0.0")
    monkeypatch.setenv("GIT_DIR", str(make_repo("other").path / ".git"))
    assert main_go("HEAD", tmp_path / "linked") == main_go("v1.0.0", repo.url) == calling("DescribeVpcs")


def test_a_url_is_never_an_option_and_a_subdirectory_is_no_repository(repo):
    with pytest.raises(CallpathError, match="not a URL or a directory"):
        main_go("v1.0.0", "--upload-pack=false:x")
    (repo.path / "below").mkdir()
    with pytest.raises(CallpathError, match="not a git repository"):
        main_go("v1.0.0", repo.path / "below")


@pytest.fixture
def loopback(make_repo, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "http")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def test_a_remote_that_hangs(loopback, monkeypatch, cache):
    monkeypatch.setenv("CALLPATH_GIT_TIMEOUT", "0.3")
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(CallpathError, match="no answer"):
        main_go("v1.0.0", f"http://127.0.0.1:{silent.getsockname()[1]}/app")
    assert [path.suffix for path in (cache / "repositories").iterdir()] in ([], [".lock"])


@pytest.fixture
def private_host(repo, loopback):
    """Serves the repository to `me`, whose password is `hunter2`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.headers["Authorization"] != "Basic " + base64.b64encode(b"me:hunter2").decode():
                self.wfile.write(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
                return
            path, _, query = self.path.partition("?")
            request = {
                "GIT_PROJECT_ROOT": str(repo.path.parent),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            answer = subprocess.run(["git", "http-backend"], input=body, env=os.environ | request, capture_output=True)
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer.stdout)

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()
        thread.join()


@pytest.mark.parametrize("user", ["", "me:wrong-secret@", "secret-token@"])
def test_a_remote_that_wants_a_password(private_host, user):
    with pytest.raises(CallpathError, match="wants credentials") as caught:
        main_go("v1.0.0", f"http://{user}{private_host}/app")
    assert "secret" not in repr(caught.value)


def test_credentials_work_and_are_kept_nowhere(private_host, cache):
    with open_workspace("v1.0.0", repo=f"http://me:hunter2@{private_host}/app") as (workspace, _):
        assert workspace.tree.read("main.go").decode() == calling("DescribeVpcs")
        assert workspace.source.repo == f"http://{private_host}/app"
    for path in cache.rglob("*"):
        assert "hunter2" not in path.name and (path.is_dir() or b"hunter2" not in path.read_bytes())
