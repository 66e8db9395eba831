import textwrap

import msgspec
import pytest
from msgspec.structs import replace

from analyzer.deployment.crds import read_crds
from analyzer.manifest.chart import Chart
from analyzer.manifest.model import Setting
from analyzer.source.directory import DirectoryTree
from analyzer.targets.profile import Profile
from tests.deployment.made_up import AT, SETTINGS, chart_in, value_of, warnings_of, workload


@pytest.fixture
def with_chart(write, widget):
    def manifest(templates, values="queue: ''\n", settings=SETTINGS):
        write({"chart/Chart.yaml": "name: widget", "chart/values.yaml": values})
        write({f"chart/templates/{name}": text for name, text in templates.items()})
        chart, found = chart_in(".", settings)
        return replace(widget, chart=msgspec.json.decode(msgspec.json.encode(chart), type=Chart), settings=found)

    return manifest


def test_helm_paths_come_from_the_templates(widget):
    assert {name: setting.helm for name, setting in widget.settings.items() if setting.helm} == {
        "cluster-name": "settings.clusterName",
        "log-level": "logLevel",
        "queue": "settings.queue",
        "isolated": "settings.isolated",
        "interval": "settings.interval",
        "workers": "settings.workers",
        "feature-gates.Reserved": "settings.featureGates.reserved",
        "feature-gates.Repair": "settings.featureGates.repair",
    }


def test_the_manifest_holds_no_template_text(widget):
    stored = msgspec.json.encode(widget.chart).decode()
    assert not [text for text in ("{{", "- name:", "\\n", "example.com") if text in stored]


def test_no_chart(tmp_path):
    assert chart_in(tmp_path) == (None, SETTINGS)


ENTRY = "env:\n- name: QUEUE\n  value: "
HELPERS = """
    {{- define "entry" }}
    - name: QUEUE
      value: {{ .queue | quote }}
    {{- end }}
"""


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        (ENTRY + "{{ .Values.queue }} # a comment", "q"),
        (ENTRY + "'{{ index .Values \"queue\" }}'", "q"),
        (ENTRY + '{{ printf "%s-%v" .Values.queue 1 | quote }}', "q-1"),
        (ENTRY + '"{{ if .Values.absent }}a{{ else if .Values.queue }}b{{ else }}c{{ end }}"', "b"),
        (ENTRY + "{{ ternary `a` `b` (eq .Values.queue `q`) }}", "a"),
        (ENTRY + "{{ (.Values.absent).deeper | default (upper $.Values.queue) }}", "Q"),
        ('env:\n  {{- include "entry" .Values | nindent 6 }}', "q"),
        ('args: ["--queue={{ .Values.queue }}"]', "q"),
        ('args:\n- "--queue"\n- {{ .Values.queue }}', "q"),
        ("args:\n{{ if .Values.absent -}}\n- --queue=a\n{{ else -}}\n- --queue=b\n{{ end -}}\n- --isolated", "b"),
        ("args:\n{{- range $x := list 1 2 }}\n- --queue={{ $x }}\n{{- end }}", "2"),
        ("env:\n{{- with .Values.absent }}\n- name: QUEUE\n  value: x\n{{- end }}", ""),
        # None of these can be followed.
        (ENTRY + "{{ .Values.queue | b64enc }}", "?"),
        (ENTRY + "{{ .Release.Name }}", "?"),
        (ENTRY + "|\n    {{ .Values.queue }}", "?"),
        (ENTRY + '{{ include "undefined" . }}', "?"),
        (ENTRY + "{{ .Values.queue", "?"),
        ("env:\n- {name: QUEUE, value: x}", "?"),
        ("env:\n- name: QUEUE\n{{- if .Values.queue }}\n  value: x\n{{- end }}", "?"),
        ('env:\n{{- if .Capabilities.APIVersions.Has "x" }}\n- name: QUEUE\n  value: x\n{{- end }}', "?"),
        ('{{- $_ := set .Values "queue" "other" }}\n' + ENTRY + "{{ .Values.queue }}", "?"),
        ('{{- $q := "" }}{{ range list 1 }}{{ $q = "x" }}{{ end }}\n' + ENTRY + "{{ $q | quote }}", "?"),
        ("args:\n{{- range list 1 }}{{ break }}\n- --queue=x\n{{- end }}", "?"),
        ('{{ .Files.Get "env.yaml" }}', "?"),
        ('env:\n{{ .Files.Get "env.yaml" }}', "?"),
        ("<<: *shared", "?"),
    ],
)
def test_constructs(with_chart, deploy, section, expected):
    template = (
        "name: {{ .Values.queue }}\nspec:\n  containers:\n  - name: c\n" + textwrap.indent(section, "    ") + "\n"
    )
    manifest = with_chart({"deployment.yaml": template, "_helpers.tpl": HELPERS})
    assert value_of(deploy("queue: q", manifest=manifest), "queue") == expected


FLATTENED = {
    "deployment.yaml": "kind: Deployment\nspec:\n  containers:\n  - name: c\n",
    "logging.yaml": "kind: ConfigMap\nmetadata:\n  name: logging\ndata:\n  level: {{ .Values.logLevel }}\n",
    "settings.yaml": """
        kind: ConfigMap
        metadata:
          name: widget-settings
        data:
          {{- include "dotted" (list "" .Values.settings) | indent 2 }}
        {{- define "dotted" }}
        {{- $prefix := first . }}
        {{- range $name, $value := last . }}
        {{- if kindIs "map" $value }}{{ include "dotted" (list (printf "%s%s." $prefix $name) $value) }}
        {{- else }}
        {{ printf "%s%s" $prefix $name | quote }}: {{ quote $value }}
        {{- end }}
        {{- end }}
        {{- end }}
    """,
}
KEYS = {
    "aws.queue": Setting("string", "", AT, config_map_key="aws.queue"),
    "aws.isolated": Setting("bool", False, AT, config_map_key="aws.isolated"),
}


def test_a_flattened_config_map(with_chart, deploy):
    manifest = with_chart(FLATTENED, "settings: {batch: 1s, aws: {isolated: true}}", KEYS)
    assert manifest.settings["aws.queue"].helm == "settings.aws.queue"
    deployment = deploy("settings:\n  batch: 2s\n  queue: q\n  aws:\n    queue: ${Q}\n", manifest=manifest)
    assert [value_of(deployment, name) for name in KEYS] == ["?", True]
    assert warnings_of(deployment) == [
        "1.yaml:3: settings.queue is not read by this version's chart, so it has no effect; "
        "did you mean settings.aws.queue?"
    ]


def test_a_rendered_workload_needs_its_config_map(with_chart, deploy):
    manifest = with_chart(FLATTENED, "settings: {}", KEYS)
    config_map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: widget-settings}, data: {aws.queue: q}}"
    for texts, expected in (
        ([workload("{name: c}")], ["?", "?"]),
        ([workload("{name: c}"), config_map], ["q", False]),
        ([config_map], ["q", False]),
    ):
        assert [value_of(deploy(*texts, manifest=manifest), name) for name in KEYS] == expected


CRD = """
    kind: CustomResourceDefinition
    spec:
      group: widget.example.com
      names:
        kind: Machine
      versions:
      - name: v1beta1
        schema: {openAPIV3Schema: {properties: {spec: {default: {old: true}}}}}
      - name: v1
        schema:
          openAPIV3Schema:
            description: |-
              A machine.

              default: not a key
            properties:
              spec:
                required: [subnets, groups, family, name, either, optional]
                properties:
                  description:
                    default: none
                  subnets: {minItems: 1, items: {required: [id], properties: {id: {minLength: 1, default: x}}}}
                  groups: {x-kubernetes-validations: [{rule: self.size() != 0}]}
                  family: {enum: [a, b]}
                  name: {type: string}
                  either: {x-kubernetes-validations: [{rule: "self.size() != 0 || true"}]}
                  optional: {enum: [a, ""]}
                  role: {minLength: 1}
"""


def test_crds(write):
    write({"crds/machines.yaml": CRD, "crds/broken.yaml": "a:\n  kind: Claim\n{"})
    (name, crd), *others = read_crds(
        DirectoryTree("."), Profile(crds=("crds",)), {"Machine": "v1", "Claim": "v1"}
    ).items()
    assert (name, others, crd.api_version) == ("Machine", [], "widget.example.com/v1")
    assert crd.defaults == ((("spec", "description"), "none"), (("spec", "subnets", "[]", "id"), "x"))
    assert crd.always_set == {("spec", "subnets"), ("spec", "groups"), ("spec", "family")}
