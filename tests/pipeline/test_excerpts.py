import msgspec

from analyzer.manifest.location import Location
from analyzer.pipeline.excerpts import Excerpts
from analyzer.pipeline.manifests import get_manifest, releases_between
from analyzer.pipeline.selection import Selection
from tests.repositories import library, program, using, write


def site_of(manifest):
    return manifest.actions["ec2:DescribeVpcs"].uses[0].site


def test_lines_come_from_the_recorded_commit_of_the_right_repository(repo, make_repo):
    lib = make_repo("lib")
    lib.commit(library("DescribeVpcs", "github.com/o/lib"), "v1.0.0")
    lib.stand_in_for("https://github.com/o/lib")
    repo.commit(using("github.com/o/lib", "v1.0.0"), "v2.0.0")
    url = repo.stand_in_for("https://github.com/o/app")
    manifest = get_manifest("v2.0.0", Selection(repo=url, follow=("github.com/o/lib",)))
    lib.commit(library("DescribeTags", "github.com/o/lib"), "v1.0.0")
    with Excerpts(manifest, Selection()) as excerpts:
        lines = dict(excerpts.around(site_of(manifest), 1, 5))
        assert list(lines) == [9, 10, 11] and "DescribeVpcs" in lines[10]
        assert excerpts.around(Location("main.go", 1, None), before=3) == [(1, "package main")]
        assert excerpts.around(Location("main.go", 99, None)) == []


def test_a_directory_gives_only_its_own_files(tmp_path):
    app = str(write(tmp_path / "app", program("DescribeVpcs") | {"../secret": "secret"}))
    manifest = get_manifest(app, Selection())
    with Excerpts(manifest, Selection(), app) as excerpts:
        assert "DescribeVpcs" in excerpts.around(site_of(manifest))[0][1]
        assert [excerpts.around(Location(path, 1, None)) for path in ("../secret", f"{tmp_path}/secret")] == [[], []]


def test_a_manifest_cannot_name_a_local_repository_or_cause_a_fetch(repo, cache):
    manifest = get_manifest("v1.0.0", Selection(repo=str(repo.path)))
    for place in (str(repo.path), repo.url, "https://example.com/o/app"):
        stored = msgspec.structs.replace(manifest, source=msgspec.structs.replace(manifest.source, repo=place))
        with Excerpts(stored, Selection()) as excerpts:
            assert excerpts.around(site_of(manifest)) == []
    assert not (cache / "repositories").exists()


def test_releases_between(repo):
    repo.commit({}, "v1.1.0-rc.1")
    assert releases_between("1.0.0", "v1.1.0", Selection(repo=str(repo.path))) == ["v1.0.0", "v1.1.0"]
