"""Run generated programs with Go, and compare the calls that they make with what `needs` says.

All programs are linked into one binary as packages, and it runs once for each combination of settings. The analyzer
sees each as a main package of its own.
"""

import itertools
import json
import os
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from analyzer.deployment.load import load_deployment
from analyzer.deployment.needs import needs
from analyzer.pipeline.engine import build_manifest, load
from analyzer.pipeline.opening import open_workspace
from tests.oracle.generator import SETTINGS, operations

COMBINATIONS = [dict(zip(SETTINGS, values, strict=True)) for values in itertools.product(*SETTINGS.values())]

_GO = {"GOFLAGS": "-mod=mod", "GOPROXY": "off", "GOTOOLCHAIN": "local", "GOWORK": "off", "CGO_ENABLED": "0"}
_EC2, _RUNTIME = "github.com/aws/aws-sdk-go-v2/service/ec2", "sigs.k8s.io/controller-runtime"
_CLIENT = """package ec2
import ("context"; "fmt"; "path"; "runtime")
type Options struct{}
type Client struct{}
func New(Options) *Client { return &Client{} }
func record(operation string) {
    _, file, _, _ := runtime.Caller(2)
    fmt.Println(path.Base(path.Dir(file)), "ec2:"+operation)
}
"""
_OPERATION = """type @Input struct{}
func (*Client) @(context.Context, *@Input) (any, error) { record("@"); return nil, nil }
"""
_MANAGER = """package manager
import "context"
type Runnable interface{ Start(context.Context) error }
type Manager struct{ all []Runnable }
func New() *Manager { return &Manager{} }
func (m *Manager) Add(r Runnable) { m.all = append(m.all, r) }
func (m *Manager) Start(ctx context.Context) { for _, r := range m.all { r.Start(ctx) } }
"""
_BUILDER = """package builder
type Builder struct{}
func ControllerManagedBy(any) *Builder { return &Builder{} }
func (b *Builder) For(any) *Builder { return b }
func (b *Builder) Complete(reconcile func()) { reconcile() }
"""
_RECONCILE = """package reconcile
import ("context"; "encoding/json"; "os")
func AsReconciler[T any](_ any, r interface{ Reconcile(context.Context, T) error }) func() {
    var resource T
    if err := json.Unmarshal([]byte(os.Getenv("RESOURCE")), &resource); err != nil { panic(err) }
    return func() { r.Reconcile(context.Background(), resource) }
}
"""
_RUNNER = """package main
import ("os"; %s)
func main() {
    flags := os.Args[1:]
    for name, run := range map[string]func(){%s} {
        os.Args = []string{name}
        for _, each := range flags { os.Args = append(os.Args, "-"+name+"-"+each) }
        run()
    }
}
"""


class Outcome(NamedTuple):
    """One site under one combination of settings."""

    action: str
    settings: dict
    happened: bool
    need: str
    """As `needs` has it, or `absent`."""

    @property
    def ruled_out(self):
        return self.need in ("latent", "absent")


def run(programs, directory):
    """For each program's name, the actions that it calls under each combination."""
    modules = {_EC2: "ec2", _RUNTIME: "runtime", "k8s.io/apimachinery": "machinery"}
    replaced = "".join(f"require {module} v0.0.0\nreplace {module} => ./{at}\n" for module, at in modules.items())
    files = {
        "go.mod": f"module oracle\ngo 1.23\n{replaced}",
        "main.go": _RUNNER
        % (
            "; ".join(f'"oracle/{each.name}"' for each in programs),
            ", ".join(f'"{each.name}": {each.name}.Main' for each in programs),
        ),
        "ec2/client.go": _CLIENT + "".join(_OPERATION.replace("@", name) for name in operations()),
        "runtime/pkg/manager/manager.go": _MANAGER,
        "runtime/pkg/builder/builder.go": _BUILDER,
        "runtime/pkg/reconcile/reconcile.go": _RECONCILE,
        "machinery/pkg/apis/meta/v1/types.go": "package v1\ntype TypeMeta struct{}\ntype ObjectMeta struct{}\n",
    }
    files |= {f"{at}/go.mod": f"module {module}\ngo 1.23\n" for module, at in modules.items()}
    for name, source, _ in programs:
        files[f"{name}/main.go"] = source.replace("package main", f"package {name}", 1) + "\nfunc Main() { main() }\n"
    _write(directory, files)
    build = ["go", "build", "-trimpath", "-gcflags=-N -l -dwarf=false", "-ldflags=-s -w", "-o", "oracle.exe"]
    subprocess.run(build, cwd=directory, env=os.environ | _GO, check=True)

    called = defaultdict(lambda: [set() for _ in COMBINATIONS])
    for index, settings in enumerate(COMBINATIONS):
        flags = [f"{name}={value}" for name, value in settings.items() if name.islower()]
        variables = {name: value for name, value in settings.items() if name.isupper() and value}
        variables["RESOURCE"] = _resource(settings)
        output = subprocess.check_output([directory / "oracle.exe", *flags], env=variables, text=True, timeout=120)
        for line in output.splitlines():
            name, action = line.split()
            called[name][index].add(action)
    return {each.name: called[each.name] for each in programs}


def judge(program, called, directory):
    """An outcome for each site and combination."""
    _write(directory, {"go.mod": "module example.com/oracle\ngo 1.23\n", "main.go": program.source})
    with open_workspace(str(directory), cache_dir=directory.parent / "cache") as (workspace, profile):
        manifest = build_manifest(load(workspace, profile), workspace, profile)
    outcomes = []
    for settings, actions in zip(COMBINATIONS, called, strict=True):
        given = {f"{program.name}-{name}" if name.islower() else name: value for name, value in settings.items()}
        flags = [f"{name}={value}" for name, value in given.items() if value is not None]
        resources = [directory / "widget.json"] if manifest.kinds else []
        for path in resources:
            path.write_text(_resource(settings))
        found = needs(manifest, load_deployment(manifest, resources, flags=flags, strict=False))
        outcomes += [
            Outcome(action, settings, action in actions, found[action].need if action in found else "absent")
            for action in program.sites
        ]
    return outcomes


def faults(program, outcomes):
    """A line for each site that was called, yet ruled out."""
    wrong = {each.action: each for each in outcomes if each.happened and each.ruled_out}
    return [
        f"{program.name}: {action} is {each.need} with {each.settings}; {', '.join(program.sites[action])}"
        for action, each in wrong.items()
    ]


def _resource(settings):
    """The cluster's one resource, whose shape varies with the settings."""
    a, b, name, count = settings["a"] == "true", settings["b"] == "true", settings["name"], int(settings["count"])
    spec = {"a": a, "b": b, "name": name, "count": count}
    spec |= {"terms": [{"id": name, "on": a}, {"on": b}]} if count else {}
    spec |= {"selector": {"id": name} if name else {}, "enabled": b} if a else {}
    spec |= {"tags": {"k": name, "j": "y"}} if b else {}
    return json.dumps({"apiVersion": "example.com/oracle", "kind": "Widget", "metadata": {"name": "w"}, "spec": spec})


def _write(directory: Path, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
