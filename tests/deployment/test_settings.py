import pytest
from msgspec.structs import replace

from analyzer.errors import CallpathError
from analyzer.manifest.go_values import parse, printed
from tests.deployment.made_up import value_of, warnings_of, workload


@pytest.mark.parametrize(
    ("text", "type_name", "expected"),
    [
        ("T", "bool", True),
        ("0", "bool", False),
        ("yes", "bool", None),
        ("tRUE", "bool", None),
        ("010", "int", 8),
        ("-0x1F", "int", -31),
        ("1_000", "int", 1000),
        ("1e+06", "int", None),
        (" 1", "int", None),
        ("9" * 30, "int", None),
        (".5", "float", 0.5),
        ("1h30m", "duration", 5400 * 10**9),
        ("-1.5ms", "duration", -1_500_000),
        ("0", "duration", 0),
        ("10", "duration", None),
        ("1d", "duration", None),
    ],
)
def test_go_parsing(text, type_name, expected):
    assert parse(text, type_name) == expected


def test_go_printing():
    values = [0.075, 8080.0, 1e6, 1234567.0, 0.00001, 1000000, False]
    assert list(map(printed, values)) == ["0.075", "8080", "1e+06", "1.234567e+06", "1e-05", "1000000", "false"]


@pytest.mark.parametrize(
    ("container", "name", "expected"),
    [
        ("{args: [--queue=a], env: [{name: QUEUE, value: b}]}", "queue", "a"),
        ("{env: [{name: QUEUE, value: a}, {name: QUEUE, value: b}]}", "queue", "b"),
        ("{command: [./widget, -queue, a, --queue, b]}", "queue", "b"),
        ("{args: [run, -q, a]}", "queue", "a"),
        ("{args: [--, --queue=a]}", "queue", ""),
        ("{args: [--isolated=false]}", "isolated", False),
        ("{args: [--isolated, --queue=a]}", "isolated", True),
        ("{args: [--isolated, 'false', --queue=a]}", "queue", "?"),
        ("{args: [--group=a, --group, 'b,c']}", "group", ("a", "b,c", "b", "c")),
        ("{args: ['--queue=$(Q)'], env: [{name: Q, value: a}]}", "queue", "a"),
        ("{args: ['--queue=$(Q)']}", "queue", "?"),
        ("{args: ['--queue=${Q}']}", "isolated", False),
        ("{args: ['${MORE}']}", "isolated", "?"),
        ("{args: ['${MORE}', --isolated]}", "isolated", True),
        ("{command: [/bin/sh, -c, 'exec ./widget --queue=\"a b\"']}", "queue", "a b"),
        ("{command: [sh, -c, '. /env && ./widget']}", "queue", "?"),
        ("{envFrom: [{secretRef: {name: s}}]}", "queue", "?"),
        ("{envFrom: [{secretRef: {name: s}}], env: [{name: QUEUE, value: a}]}", "queue", "a"),
        ("{envFrom: [{prefix: X_, secretRef: {name: s}}]}", "queue", ""),
        ("{envFrom: [{configMapRef: {name: given}}]}", "queue", "from-map"),
        ("{envFrom: [{configMapRef: {name: given}}, {secretRef: {name: s}}]}", "queue", "?"),
        ("{env: [{name: QUEUE, valueFrom: {configMapKeyRef: {name: given, key: QUEUE}}}]}", "queue", "from-map"),
        ("{env: [{name: QUEUE, valueFrom: {secretKeyRef: {name: s, key: k}}}]}", "queue", "?"),
        ("{env: [{name: QUEUE, Value: a}]}", "queue", "?"),
        ("{env: {QUEUE: a}}", "queue", "?"),
        ("{env: [{name: ISOLATED, value: ''}]}", "isolated", False),
        ("{env: [{name: ISOLATED, value: maybe}]}", "isolated", "?"),
        ("{image: x}", "feature-gates.Reserved", False),
        ("{args: ['--feature-gates=Repair=true']}", "feature-gates.Reserved", True),
        ("{args: ['--feature-gates=Repair=true, Reserved = false']}", "feature-gates.Reserved", False),
        ("{args: ['--feature-gates=Repair=${R},Reserved=false']}", "feature-gates.Reserved", False),
        ("{args: ['--feature-gates=Reserved=false,${MORE}']}", "feature-gates.Reserved", "?"),
    ],
)
def test_a_rendered_container(deploy, container, name, expected):
    config_map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: given}, data: {QUEUE: from-map}}"
    assert value_of(deploy(workload(container), config_map), name) == expected


def test_a_flag_option_wins(deploy):
    assert value_of(deploy(workload("{args: [--queue=a]}"), flags=["--queue=b"]), "queue") == "b"
    assert value_of(deploy("settings: {isolated: false}", flags=["isolated"]), "isolated") is True


def test_the_programs_container_is_found_among_others(deploy):
    pod = workload("{name: proxy, args: [--port=1]}\n      - {name: c, image: r/widget:1, args: [--queue=a]}", "x")
    other = workload("{name: c, env: [{name: LOG_LEVEL, value: debug}]}", "widget-exporter")
    assert value_of(deploy(other, pod), "queue") == "a"


def test_another_programs_workload_gives_no_defaults(deploy):
    deployment = deploy(workload("{name: nginx, args: [--port=80]}", "web"))
    assert value_of(deployment, "queue") == "?"
    assert warnings_of(deployment) == ["1.yaml: holds no values, workload or custom resource of this program"]


def test_unread_flags_and_variables_are_warnings(deploy):
    container = (
        "{args: [--v=4, --qeue=a], env: [{name: AWS_REGION, value: x},\n          {name: QUEUE_NAME, value: q}]}"
    )
    assert warnings_of(deploy(workload(container))) == [
        "1.yaml:9: no variable QUEUE_NAME was found in this version's source; did you mean QUEUE?",
        "1.yaml:8: no flag --qeue was found in this version's source; did you mean --queue?",
    ]


def test_an_unknown_flag_is_an_error_only_when_every_flag_was_seen(deploy, widget):
    with pytest.raises(CallpathError, match="no flag --qeue") as caught:
        deploy(flags=["qeue=a"])
    assert caught.value.hint == "did you mean --queue?"
    for options in ({"manifest": replace(widget, all_flags_seen=False)}, {"strict": False}):
        assert [each.kind for each in deploy(flags=["qeue=a"], **options).warnings] == ["ignored-setting"]


@pytest.mark.parametrize("option", ["isolated=yes", "interval=10", "workers=", "queue", "="])
def test_a_bad_flag_value_is_an_error(deploy, option):
    with pytest.raises(CallpathError, match="--flag"):
        deploy(flags=[option])
