import pytest

from analyzer.errors import CallpathError
from analyzer.pipeline.opening import open_source, open_workspace
from analyzer.pipeline.program import Program
from analyzer.pipeline.selection import Selection
from tests.repositories import EMPTY_MAIN, calling, using, write

AUTOSCALER = {"go.mod": "module k8s.io/autoscaler/cluster-autoscaler\n", "main.go": EMPTY_MAIN}
CORE = "sigs.k8s.io/karpenter"


@pytest.mark.parametrize("given", [".", "cluster-autoscaler"])
def test_a_module_path_selects_its_profile_and_paths_start_at_the_repository(tmp_path, given):
    write(tmp_path / "cluster-autoscaler", AUTOSCALER)
    with open_workspace(str(tmp_path / given)) as (workspace, profile):
        tree, directory = workspace.locate(workspace.source.main)
        assert profile.name == "cluster-autoscaler"
        assert list(tree.files(directory)) == ["cluster-autoscaler/go.mod", "cluster-autoscaler/main.go"]


def test_another_module_of_the_same_repository_gets_no_profile(tmp_path):
    write(tmp_path / "cluster-autoscaler", AUTOSCALER)
    write(tmp_path / "other", {"go.mod": "module k8s.io/autoscaler/other\n", "main.go": EMPTY_MAIN})
    with open_workspace(str(tmp_path), main="other") as (_, profile):
        assert profile.name is None


def test_without_core_the_error_says_how_to_supply_it(make_repo, tmp_path):
    go_mod = f"module github.com/aws/karpenter-provider-aws\nrequire {CORE} v1.0.0\n"
    source = write(tmp_path / "source", {"go.mod": go_mod, "cmd/controller/main.go": EMPTY_MAIN})
    with (
        pytest.raises(CallpathError, match=f"cannot get {CORE} v1.0.0") as caught,
        open_workspace(str(source), offline=True),
    ):
        pass
    assert f"--follow {CORE}=DIR" in caught.value.hint


def test_a_profile_file_finds_its_repository_beside_it(repo, tmp_path):
    write(tmp_path, {"profiles/mine.yaml": "repo: ../app\nmain: [.]\nbuild_tags: [x]\n"})
    with open_workspace("latest", target=str(tmp_path / "profiles/mine.yaml")) as (workspace, profile):
        assert (workspace.source.ref, workspace.source.target, profile.build_tags) == ("v1.1.0", "mine", ("x",))


@pytest.mark.parametrize(
    ("text", "message"),
    [("mian: [.]", "unknown field `mian`"), ("main: .", r"\$.main"), ("", "0 documents"), ("name: x", "no repo")],
)
def test_bad_profiles(tmp_path, text, message):
    write(tmp_path, {"p.yaml": text})
    with pytest.raises(CallpathError, match=message), open_workspace("v1", target=str(tmp_path / "p.yaml")):
        pass


@pytest.mark.parametrize("tag", ["v0.1.0", "v0.14.0", "v0.19.0", "v0.32.10", "v0.33.1", "v1.0.8", "v1.14.1"])
def test_each_era_of_karpenter_opens_with_its_core(upstream, tag):
    upstream("https://github.com/aws/karpenter-provider-aws")
    upstream("https://github.com/kubernetes-sigs/karpenter")
    with Program(Selection()) as program:
        workspace, profile = open_source(program, program.resolve(tag))
        assert workspace.locate(workspace.source.main)
        cores = [workspace.locate(f"{module.path}/pkg/operator") for module in workspace.source.modules]
        assert [bool(core) for core in cores] == ([] if tag in ("v0.1.0", "v0.14.0") else [True])
        assert tag == "v0.1.0" or any(map(workspace.tree.has, profile.published_policy))


@pytest.mark.parametrize("as_commit", [False, True])
def test_a_programs_own_profile_is_used_but_leads_nowhere(callpath, make_repo, as_commit):
    repo = make_repo("app")
    elsewhere = "repo: ../absent\ndirectory: ../absent\nfollow: {example.com/lib: ../absent}\n"
    version = ("v1.0.0", "--repo", repo.path) if as_commit else (repo.path,)
    for name in ("first", "second"):
        files = {**using("example.com/lib", "v1.0.0"), "more.go": calling("DescribeVpcs", function="init")}
        repo.commit({**files, "callpath.yaml": f"name: {name}\n{elsewhere}"}, "v1.0.0")
        result = callpath("manifest", *version)
        source = result.json["source"]
        assert (source["target"], source["repo"], source.get("modules", [])) == (name, None, [])
        assert "`follow` in callpath.yaml is not used" in result.err
