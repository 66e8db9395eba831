"""What a manifest says beyond one call: toggles on writes, stand-ins, and what waits for Ready."""

from pathlib import Path

import pytest

from tests.programs.archive import programs, write

WIDGETS = Path(__file__).with_name("resources.txtar").read_text().partition("-- plain-fields.go --")[0]


@pytest.fixture
def analyse(callpath, tmp_path):
    def run(source, shared=""):
        write(programs(f"{shared}-- app.go --\n{source}\n")["app"], tmp_path)
        result = callpath("manifest", tmp_path, "--main", ".")
        assert (result.status, result.err) == (0, "")
        return result.json

    return run


SWEEP = """
%s
func remove() { client.DeleteVolume(ctx, nil) }
func handle(dry bool) { if !dry && unknown() { remove() } }
func main() {
    flag.Parse()
    if _, err := client.DescribeVolumes(ctx, nil); err != nil { log.Print(err) } else { %s }
}"""
FLAG = 'var dry = flag.Bool("dry-run", true, "")'
HOOKS = """var DryRun = true
var hooks []func()
func add(d bool) { hooks = append(hooks, func() { if !d { remove() }; %s }) }
func init() { add(false) }"""


@pytest.mark.parametrize(
    ("declaration", "body", "toggles"),
    [
        ("var DryRun = false", "handle(DryRun)", [("example.com/app.DryRun", False)]),
        ("const Live = true", "if Live { remove() }", [("example.com/app.Live", True)]),
        ("var DryRun bool", "func() { if DryRun { return }; remove() }()", [("example.com/app.DryRun", False)]),
        (FLAG, "handle(*dry)", [("dry-run", False)]),
        (FLAG, "if *dry || unknown() { return }; remove(); remove()", [("dry-run", False)]),
        (FLAG, "handle(*dry); remove()", []),
        (FLAG, "handle(*dry); handle(false)", []),
        (FLAG, "if *dry && unknown() { return }; remove()", []),
        ("var DryRun = true", "DryRun = unknown(); handle(DryRun)", []),
        ("var DryRun = true", "handle(DryRun); remove()", []),
        ("var DryRun = true", "handle(DryRun)", None),
        (FLAG, "if *dry == false { remove() }", [("dry-run", False)]),
        (FLAG, "if *dry != true { remove() }", [("dry-run", False)]),
        ('var mode = flag.String("mode", "", "")', 'if *mode != "" { remove() }', [("mode", True)]),
        (HOOKS % "", "add(DryRun); for _, hook := range hooks { hook() }", []),
        (HOOKS % "add(d)", "hooks[0]()", []),
        ("var DryRun = false\nfunc again(d bool) { if !d { remove(); again(d) } }", "again(DryRun)", []),
    ],
)
def test_toggles_between_a_call_and_its_writes(analyse, declaration, body, toggles):
    (use,) = analyse(SWEEP % (declaration, body))["actions"]["ec2:DescribeVolumes"]["uses"]
    found = [[(each["name"], each["wanted"]) for each in write.get("only_if", ())] for write in use["unlocks"]]
    assert found == ([] if toggles is None else [toggles])


def test_a_setting_on_a_write_is_told(analyse, callpath, tmp_path):
    analyse(SWEEP % ('var mode = flag.String("mode", "", "")', 'if *mode == "delete" { remove() }'))
    text = callpath("explain", tmp_path, "DescribeVolumes", "--main", ".").out
    assert 'All of this happens only while --mode is "delete"' in text


PROVIDERS = """
type Provider interface{ List() }
type real struct{}
func (*real) List() { client.DescribeVpcs(ctx, nil) }
type other struct{}
func (*other) List() { %s }
func newOther() *other { return &other{} }
var on = flag.Bool("on", false, "")
func build() (context.Context, []Provider) {
    var p Provider
    %s
    return ctx, []Provider{p}
}
func main() {
    flag.Parse()
    _, all := build()
    for _, p := range all { p.List() }
}"""
EITHER = "if *on { p = &real{} } else { p = newOther() }"


@pytest.mark.parametrize(("body", "is_no_op"), [("", True), ('log.Print("off")', False), ("for {}", False)])
def test_a_stand_in(analyse, body, is_no_op):
    (found,) = analyse(PROVIDERS % (body, EITHER))["actions"]["ec2:DescribeVpcs"]["stand_ins"]
    assert (found["method"], found["is_no_op"]) == ("example.com/app.other.List", is_no_op)
    assert (found["gate"]["text"], found["at"]["line"], found["built_at"]["line"]) == ("--on is false", 7, 12)


@pytest.mark.parametrize(
    ("body", "choice"),
    [
        ("", "if unknown() { p = &real{} } else { p = newOther() }"),
        ("client.DescribeTags(ctx, nil)", EITHER),
        ("", f"client.DescribeVpcs(ctx, nil); {EITHER}"),
    ],
)
def test_what_is_no_stand_in(analyse, body, choice):
    assert analyse(PROVIDERS % (body, choice))["actions"]["ec2:DescribeVpcs"]["stand_ins"] == []


READY = """
type Pool struct {
    metav1.TypeMeta
    metav1.ObjectMeta
}
func (p *Pool) StatusConditions() status.ConditionSet { return status.NewReadyConditions("WidgetReady").For(p) }
func schedule(pools []*Pool) {
    lo.Filter(pools, func(p *Pool, _ int) bool {
        if !p.StatusConditions().IsTrue(status.ConditionReady) { log.Print("ignoring"); return false }
        return unknown()
    })
}
func launch(w *Widget, p *Pool) {
    ready := w.StatusConditions().Get(status.ConditionReady)
    %s
}
func (r *R) sync(w *Widget) error {
    p := &Pool{}
    r.Get(ctx, kube.ObjectKey{}, p)
    launch(w, p)
    schedule([]*Pool{p})
    if _, err := client.DescribeVpcs(ctx, nil); err != nil { return err }
    w.StatusConditions().SetTrue("VpcsReady")
    return nil
}"""
UNREADY = 'p.StatusConditions().SetFalse("WidgetReady", "", "")'
RUN = "client.RunInstances(ctx, nil)"


@pytest.mark.parametrize(
    ("body", "is_held"),
    [
        (f"if ready.IsTrue() {{ {RUN} }}", True),
        (f"if ready.IsFalse() {{ return }}; if ready.IsUnknown() {{ return }}; {RUN}", True),
        (f"if !w.StatusConditions().Root().IsTrue() || unknown() {{ return }}; {RUN}", True),
        (f'if meta.IsStatusConditionTrue(w.Conditions, "Ready") {{ {RUN} }}', True),
        (f"if ready.IsFalse() {{ return }}; {RUN}", False),
        (f"run := func() {{ {RUN} }}; run(); if ready.IsTrue() {{ run() }}", False),
        (f"if !ready.IsTrue() && unknown() {{ {UNREADY} }}", False),
        (f'if !ready.IsTrue() {{ {UNREADY} }}; p.StatusConditions().SetTrue("WidgetReady")', False),
        (f"if !ready.IsTrue() && unknown() {{ return }}; {RUN}", False),
        (f'if w.StatusConditions().Get("TagsReady").IsTrue() {{ {RUN} }}', False),
        (f"if p.StatusConditions().Root().IsTrue() {{ {RUN} }}", False),
    ],
)
def test_writes_that_wait_for_ready(analyse, body, is_held):
    found = analyse(READY % body, WIDGETS)["while_not_ready"]
    verbs = {kind: [write["verb"] for each in holdups for write in each["writes"]] for kind, holdups in found.items()}
    assert verbs == ({"Widget": ["ec2:RunInstances"]} if is_held else {})


def test_unreadiness_spreads_to_another_kind(analyse, callpath, tmp_path):
    body = f"if !ready.IsTrue() {{ {UNREADY} }}"
    assert list(analyse(READY % body, WIDGETS)["while_not_ready"]) == ["Pool", "Widget"]
    text = callpath("explain", tmp_path, "DescribeVpcs", "--main", ".", "--format", "markdown").out
    assert "while the Widget is not ready, `app.launch`" in text
    assert "keeps `WidgetReady` from being true, so the Pool is not ready either" in text
    assert "while the Pool is not ready, `app.schedule`" in text
    assert "leaves it out of its work and logs `ignoring`" in text
