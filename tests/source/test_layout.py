"""Trees, main packages and modules, each read both as a directory and as a commit."""

from contextlib import ExitStack
from pathlib import Path

import pytest

from analyzer.errors import CallpathError, CallpathWarning
from analyzer.pipeline.opening import open_workspace
from tests.repositories import EMPTY_MAIN, GO_MOD, git, library, program, using, write

LIB = "example.com/lib"


@pytest.fixture(params=["directory", "commit"])
def opened(request, make_repo):
    with ExitStack() as stack:

        def open_files(files, **options):
            repo = make_repo("app")
            repo.commit(files)
            if request.param == "commit":
                return stack.enter_context(open_workspace("main", repo=str(repo.path), **options))[0]
            return stack.enter_context(open_workspace(str(repo.path), **options))[0]

        yield open_files


def text_of(workspace, import_path):
    tree, directory = workspace.locate(import_path)
    return b"".join(tree.read(path) for path in tree.files(directory)).decode()


def test_listing_and_hashes(opened, tmp_path):
    tree = opened(program("A") | {"p/b.go": "package p", "p/a é.go": "package p\n", "p/q/c.txt": ""}).tree
    assert list(tree.files("p")) == ["p/a é.go", "p/b.go"]
    assert tree.files("p")["p/b.go"] == git(tmp_path / "app", "hash-object", "p/b.go")
    assert tree.walk("") == ["go.mod", "main.go", "p/a é.go", "p/b.go", "p/q/c.txt"]
    assert not tree.files("nowhere") and not tree.files("main.go") and not tree.walk("..")
    assert tree.location("main.go", 3).url is None


def test_links_are_followed_only_inside_the_tree(opened, tmp_path):
    outside = write(tmp_path / "outside", {"secret.go": "package p"})
    links = {
        "p/inside.go": Path("../common/real.go"),
        "p/up.go": Path("../../outside/secret.go"),
        "p/absolute.go": outside / "secret.go",
        "p/loop.go": Path("loop.go"),
        "alias": Path("common"),
        "escape": Path("../outside"),
        "common/parent": Path(".."),
    }
    workspace = opened(program("A") | {"common/real.go": "package p // real"} | links)
    assert text_of(workspace, "example.com/app/p") == text_of(workspace, "example.com/app/alias") == "package p // real"
    assert workspace.tree.location("p/inside.go", 1).file == "common/real.go"
    assert workspace.locate("example.com/app/escape") is None
    assert [gap.at.file for gap in workspace.gaps] == ["p/absolute.go", "p/loop.go", "p/up.go", "go.mod"]
    assert workspace.tree.walk("") == ["common/real.go", "go.mod", "main.go", "p/inside.go"]
    for path in ("p/up.go", "escape/secret.go", "../outside/secret.go", "common/parent/../outside/secret.go"):
        with pytest.raises(CallpathError):
            workspace.tree.read(path)
    assert workspace.locate("example.com/app/../outside") is None


def test_the_one_shipped_main_is_found(opened):
    lookalikes = {
        "hack/gen/main.go": EMPTY_MAIN,
        "svc/vendor/x/main.go": EMPTY_MAIN,
        "svc/testdata/main.go": EMPTY_MAIN,
        "svc/_old/main.go": EMPTY_MAIN,
        "svc/p/gen.go": "//go:build ignore\n\n" + EMPTY_MAIN,
        "svc/doc.go": "package main\n",
        "svc/q/a_test.go": EMPTY_MAIN,
        "svc/r/a.go": "/*\npackage main\n*/\npackage r\n",
    }
    files = {"svc/go.mod": "module example.com/svc/v3\n", "svc/cmd/x/run.go": "\ufeff// Doc.\r\n" + EMPTY_MAIN}
    assert opened(files | lookalikes).source.main == "example.com/svc/v3/cmd/x"


TWO_MAINS = {"go.mod": GO_MOD, "cmd/a/main.go": EMPTY_MAIN, "cmd/b/main.go": EMPTY_MAIN}


def test_main_chooses(opened):
    assert opened(TWO_MAINS, main="./cmd/b/").source.main == "example.com/app/cmd/b"


def test_the_root_package_is_taken_and_the_others_are_named(opened):
    with pytest.warns(CallpathWarning, match="cmd/a, cmd/b"):
        assert opened(TWO_MAINS | {"main.go": EMPTY_MAIN}).source.main == "example.com/app"


@pytest.mark.parametrize(
    ("files", "main", "message"),
    [
        (TWO_MAINS, None, "2 main packages.*--main: cmd/a, cmd/b"),
        (TWO_MAINS, "cmd/c", "no main package in cmd/c.*cmd/a, cmd/b"),
        (TWO_MAINS, "../app/cmd/a", "no main package"),
        (library("A"), None, "no main package"),
        ({"main.go": EMPTY_MAIN}, None, "no go.mod"),
    ],
)
def test_no_evident_main_is_an_error(opened, files, main, message):
    with pytest.raises(CallpathError) as caught:
        opened(files, main=main)
    assert caught.match(message.split(".*")[0]) and message.split(".*")[-1] in f"{caught.value} {caught.value.hint}"


def under(directory, files):
    return {f"{directory}/{name}": content for name, content in files.items()}


def test_nested_and_vendored_modules_are_unseen(opened):
    nested = under("nested", library("B", "example.com/app/nested"))
    workspace = opened(using(LIB, "v1.0.0") | nested | under(f"vendor/{LIB}", library("A")))
    assert [workspace.locate(path) for path in (LIB, "example.com/app/nested", "example.com/apple")] == [None] * 3
    assert workspace.gaps == []


def test_a_followed_module_is_read_from_vendor(opened):
    assert "Vendored" in text_of(
        opened(using(LIB, "v1.0.0") | under(f"vendor/{LIB}", library("Vendored")), follow=[LIB]), LIB
    )


@pytest.mark.parametrize(
    "files",
    [using(LIB, "v1.0.0", f"replace {LIB} => ../lib"), using(LIB, "v1.0.0") | {"../go.work": "use (\n./svc\n./lib\n)"}],
)
def test_modules_kept_in_the_tree_are_followed(opened, files):
    assert "Local" in text_of(opened(under("svc", files) | under("lib", library("Local"))), LIB)


@pytest.mark.parametrize("absolute", [False, True])
def test_replace_cannot_reach_outside(opened, tmp_path, absolute):
    outside = write(tmp_path / "lib", library("Secret"))
    assert opened(using(LIB, "v1.0.0", f"replace {LIB} => {outside if absolute else '../lib'}")).locate(LIB) is None


def test_a_followed_module_outside_must_be_supplied(opened, tmp_path):
    write(tmp_path / "lib", library("Secret"))
    with pytest.raises(CallpathError) as caught:
        opened(using(LIB, "v1.0.0", f"replace {LIB} => ../lib"), follow=[LIB])
    assert f"--follow {LIB}=DIR" in caught.value.hint


@pytest.mark.parametrize(
    ("module", "directory", "version", "tag"),
    [
        ("github.com/o/lib", ".", "v1.0.0", "v1.0.0"),
        ("github.com/o/lib", ".", "v2.0.0+incompatible", "v2.0.0"),
        ("github.com/o/lib", ".", "v1.0.1-0.20240101000000-{}", None),
        ("github.com/o/lib/v3", ".", "v3.0.0", "v3.0.0"),
        ("github.com/o/lib/v3", "v3", "v3.0.0", "v3.0.0"),
        ("github.com/o/lib/sub/v2", "sub", "v2.0.0", "sub/v2.0.0"),
    ],
)
def test_a_followed_module_is_read_at_its_pin(opened, make_repo, module, directory, version, tag):
    lib = make_repo("lib")
    url = lib.stand_in_for("https://github.com/o/lib")
    commit = lib.commit(under(directory, library("Pinned", module)), tag)
    lib.commit(under(directory, library("Later", module)), "v9.0.0")
    workspace = opened(using(module, version.format(commit[:12])), follow=[module])
    assert "Pinned" in text_of(workspace, module)
    assert [(each.repo, each.commit) for each in workspace.source.modules] == [(url, commit)]
    location = workspace.locate(module).tree.location("x.go", 2)
    assert (location.url, location.module) == (f"{url}/blob/{commit}/x.go#L2", module)


def test_a_replacement_by_a_fork_is_followed_there(opened, make_repo):
    fork = make_repo("fork")
    fork.commit(library("Forked"), "v1.5.0")
    fork.stand_in_for("https://github.com/me/fork")
    files = using(LIB, "v1.0.0", f"replace {LIB} => github.com/me/fork v1.5.0")
    assert "Forked" in text_of(opened(files, follow=[LIB]), LIB)


def test_a_supplied_directory_is_read_as_it_is(opened, tmp_path):
    lib = write(tmp_path / "lib", library("Supplied"))
    assert "Supplied" in text_of(opened(using(LIB, "v1.0.0"), follow=[f"{LIB}={lib}"]), LIB)


@pytest.mark.parametrize(("tag", "module", "message"), [("v2.0.0", LIB, "not in"), ("v1.0.0", "a.io/b", "a.io/b")])
def test_the_wrong_version_or_module_is_never_used(opened, make_repo, tag, module, message):
    lib = make_repo("lib")
    lib.commit(library("A", module), tag)
    with pytest.raises(CallpathError, match=message):
        opened(using(LIB, "v1.0.0"), follow=[f"{LIB}={lib.path}"])


def test_following_what_is_not_required_is_said(opened):
    with pytest.warns(CallpathWarning, match="does not require"):
        opened(program("A"), follow=[LIB])
