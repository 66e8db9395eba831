import pytest
from msgspec.structs import replace

from analyzer.deployment.helm.values import parse_set
from analyzer.deployment.unknown import Origin
from analyzer.errors import CallpathError
from analyzer.manifest.gate import Subject
from tests.deployment.made_up import value_of, warnings_of


@pytest.mark.parametrize(
    ("values", "name", "expected"),
    [
        ("", "workers", "?"),
        ("# nothing changed", "workers", 2),
        ("settings: {workers: null}", "workers", 1),
        ("settings: {workers: 0}", "workers", 1),
        ("settings: {workers: '0'}", "workers", 0),
        ("settings: {isolated: 'false'}", "isolated", False),
        ("settings: {isolated: yes}", "isolated", True),
        ("settings: {interval: ''}", "interval", 300 * 10**9),
        ("settings: {queue: new, oldQueue: old}", "queue", "old"),
        ("settings: {queue: '${QUEUE}'}", "queue", "?"),
        ("settings: {queue: '{{ .Values.global.queue }}'}", "queue", "?"),
        ("settings: {queue: <your queue>}", "queue", "?"),
        ("settings: {queue: '${QUEUE}'}", "isolated", False),
        ("settings: '${SETTINGS}'", "feature-gates.Reserved", "?"),
        ("settings: {featureGates: {repair: '${R}'}}", "feature-gates.Reserved", True),
        ("settings: {featureGates: {reserved: false}}", "feature-gates.Reserved", False),
        ("settings: {groups: [{name: a}, {name: b}]}", "group", ("a", "b")),
        ("settings: {groups: '${G}'}", "group", "?"),
        ("settings: {groups: '${G}'}", "queue", ""),
        ("logLevel: ''", "log-level", "warn"),
        ("{settings: {queue: a}, controller: {env: [{name: QUEUE, value: b}]}}", "queue", "b"),
        ("{settings: {queue: a}, controller: {extraArgs: {queue: b}}}", "queue", "b"),
        ("{settings: {queue: a}, controller: {env: '${ENV}'}}", "queue", "?"),
        ("controller: {envFrom: [{secretRef: {name: s}}]}", "queue", "?"),
        ("controller: {envFrom: [{secretRef: {name: s}}]}", "workers", 2),
        ("widget: {settings: {queue: a}}", "queue", "a"),
    ],
)
def test_values_become_settings(deploy, values, name, expected):
    assert value_of(deploy(values), name) == expected


def test_files_merge_in_order_and_set_comes_last(deploy):
    first = "{settings: {queue: a, isolated: true, workers: 3}, controller: {env: [{name: INTERVAL, value: 1s}]}}"
    deployment = deploy(first, "{settings: {queue: b}, controller: {env: []}}", sets=["settings.workers=4"])
    found = [value_of(deployment, name) for name in ("queue", "isolated", "workers", "interval")]
    assert found == ["b", True, 4, 60 * 10**9]


def test_a_file_given_twice_counts_where_it_comes_last(deploy):
    deployment = deploy("settings: {queue: a}", "settings: {queue: b}", paths=["1.yaml", "2.yaml", "1.yaml"])
    assert value_of(deployment, "queue") == "a"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a.b=1,c=TRUE,d=null,e=007,f=1.5,g=", {"a.b": 1, "c": True, "d": None, "e": "007", "f": "1.5", "g": ""}),
        (r"a\.b=x\,y=z", {"a.b": "x,y=z"}),
        ("a={x,2},b[1].c=d", {"a": ["x", 2], "b.1.c": "d"}),
    ],
)
def test_set_syntax(source, expected):
    assert {".".join(map(str, path)): value for path, value in parse_set(source, Origin("--set"))} == expected


@pytest.mark.parametrize("source", ["a", "a=b,c", "=b", "a={b", "a[x]=1", "a[99999999]=1", "a." * 200 + "b=1"])
def test_bad_set_syntax(deploy, source):
    with pytest.raises(CallpathError, match="--set"):
        deploy(sets=[source])


def test_an_unread_value_is_a_warning_with_the_nearest_key(deploy):
    deployment = deploy("replicas: 2\nglobal: {x: 1}\nsettings:\n  queueName: q\n", sets=["clusterName=c"])
    assert value_of(deployment, "queue") == ""
    unread = "is not read by this version's chart, so it has no effect; did you mean"
    assert warnings_of(deployment) == [
        f"1.yaml:4: settings.queueName {unread} settings.queue?",
        f"--set: clusterName {unread} settings.clusterName?",
    ]


def test_an_invalid_value_is_unknown_and_placed(deploy):
    (warning,) = warnings_of(deploy("settings:\n  queue: q\n  isolated: maybe\n"))
    assert warning.startswith("1.yaml:3: settings.isolated is not a valid bool")


def test_a_repeated_key_keeps_the_last_and_says_so(deploy):
    deployment = deploy("settings: {queue: q}\nsettings: {isolated: true}\n")
    assert value_of(deployment, "queue") == ""
    assert warnings_of(deployment) == ["1.yaml:2: settings is given more than once, and Helm keeps only this last one"]


def test_values_in_a_directory_are_told_from_another_charts(deploy):
    files = {"d/other/values.yaml": "logLevel: debug\nreplicas: 3", "d/Chart.yaml": "apiVersion: v2\nname: x"}
    assert value_of(deploy(files=files, paths=["d"]), "queue") == "?"
    assert value_of(deploy(files={"d/widget.yml": "settings: {queue: q}"}, paths=["d"]), "queue") == "q"


def test_unordered_values_files_each_count(deploy):
    files = {"d/dev.yaml": "settings: {isolated: true}", "d/prod.yaml": "settings: {queue: q}"}
    deployment = deploy(files=files, paths=["d"])
    assert set(deployment.values(Subject(setting="isolated"))) == {True, False}
    assert [warning.kind for warning in deployment.warnings] == ["ambiguous-input"]


@pytest.mark.parametrize(("text", "sets"), [("settings: {}", []), ("", ["a=b"])])
def test_values_need_a_chart(deploy, widget, text, sets):
    with pytest.raises(CallpathError, match="no Helm chart is known"):
        deploy(text, sets=sets, manifest=replace(widget, chart=None))


def test_a_key_with_a_placeholder_is_reported_and_keeps_its_siblings_lines(deploy):
    deployment = deploy("settings:\n  workers: 3\n  <b>x</b>: 1\n  queueName: q\n")
    placeholder, sibling = warnings_of(deployment)
    assert placeholder.startswith("1.yaml:3: settings.<b>x</b> is not read") and "unless a placeholder" in placeholder
    assert sibling.startswith("1.yaml:4: settings.queueName is not read")
    assert value_of(deployment, "queue") == "?"
