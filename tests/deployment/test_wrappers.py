import textwrap

import pytest

from analyzer.deployment.needs import needs
from tests.deployment.made_up import field, gate, machine, setting, value_of, warnings_of, workload

ROLE = gate([field("Machine.spec.role")])


def flux(spec, chart="chart: {spec: {chart: widget}}"):
    return (
        f"apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: w}}\nspec:\n  {chart}\n  {spec}\n"
    )


def argo(helm, chart="chart: widget"):
    head = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: w}\n"
    return head + f"spec:\n  sources:\n  - ref: repo\n  - {chart}\n    helm:\n" + textwrap.indent(helm, " " * 6)


def crossplane(provider):
    head = "apiVersion: helm.crossplane.io/v1beta1\nkind: Release\n"
    return head + f"spec:\n  forProvider:\n    chart: {{name: widget}}\n    {provider}"


STORES = """
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: map}
    data:
      values.yaml: |
        settings: {queue: from-map, workers: 5}
    ---
    {apiVersion: v1, kind: Secret, metadata: {name: secret}, data: {q: ZnJvbS1zZWNyZXQ=}}
"""
INLINE = "values: {settings: {queue: inline}}"


@pytest.mark.parametrize(
    ("release", "expected"),
    [
        (flux(INLINE), "inline"),
        (flux(INLINE, "chartRef: {kind: OCIRepository, name: widget}"), "inline"),
        (flux(INLINE, "chart: {spec: {chart: widget-crd}}"), "?"),
        (flux("valuesFrom: [{kind: ConfigMap, name: map}]"), "from-map"),
        (flux(f"valuesFrom: [{{kind: ConfigMap, name: map}}]\n  {INLINE}"), "inline"),
        (
            flux(f"valuesFrom: [{{kind: Secret, name: secret, valuesKey: q, targetPath: settings.queue}}]\n  {INLINE}"),
            "from-secret",
        ),
        (flux("valuesFrom: [{kind: Secret, name: absent}]"), "?"),
        (flux(f"valuesFrom: [{{kind: Secret, name: absent, targetPath: logLevel}}]\n  {INLINE}"), "inline"),
        (flux("values:\n    settings:\n      queue: ${QUEUE}"), "?"),
        (flux(f"postRenderers: [{{kustomize: {{patches: [{{patch: 'path: /env/-'}}]}}}}]\n  {INLINE}"), "?"),
        (argo("values: |\n  settings:\n    queue: text"), "text"),
        (argo("values: |\n  settings:\n    clusterName: {{name}}\n    queue: text"), "text"),
        (argo("values: |\n  {{- if .x }}\n  settings: {queue: text}\n  {{- end }}"), "?"),
        (argo("values: 'settings: {queue: text}'\nvaluesObject: {settings: {workers: 1}}"), ""),
        (argo("valuesObject: {settings: {queue: a}}\nparameters: [{name: settings.queue, value: 'b,c'}]"), "b,c"),
        (argo("parameters: [{name: settings.queue, value: '{{queue}}'}]"), "?"),
        (argo("parameters: [{name: settings.queue, value: $ARGOCD_ENV_QUEUE}]"), "?"),
        (argo("valueFiles: [$repo/absent.yaml]"), "?"),
        (argo("releaseName: w", "path: charts/widget"), "?"),
        (argo("valuesObject: {settings: {queue: a}}", "chart: other"), "?"),
        (crossplane(INLINE), "inline"),
        (crossplane(f"set: [{{name: settings.queue, value: set}}]\n    {INLINE}"), "set"),
        (crossplane("valuesFrom: [{configMapKeyRef: {name: map}}]"), "from-map"),
        (crossplane("set: [{name: settings.queue, valueFrom: {secretKeyRef: {name: absent, key: q}}}]"), "?"),
    ],
)
def test_releases(deploy, release, expected):
    assert value_of(deploy(release, STORES), "queue") == expected


def test_argo_finds_its_values_file_among_those_given(deploy):
    files = {
        "repo/app.yaml": argo(
            "valueFiles: [$repo/apps/w/values.yaml]\nparameters: [{name: settings.workers, value: 7}]"
        ),
        "repo/apps/w/values.yaml": "settings: {queue: q, workers: 1}",
        "repo/apps/other/values.yaml": "image: nginx",
    }
    for paths in (["repo"], ["repo/app.yaml", "repo/apps/w/values.yaml"]):
        deployment = deploy(files=files, paths=paths)
        assert (value_of(deployment, "queue"), value_of(deployment, "workers"), deployment.warnings) == ("q", 7, ())
    (warning,) = warnings_of(deploy(paths=["repo/app.yaml"]))
    assert warning.startswith("repo/app.yaml:7: values file $repo/apps/w/values.yaml is not among the files given")


def test_flux_finds_values_that_kustomize_puts_in_a_config_map(deploy):
    files = {
        "d/release.yaml": flux("valuesFrom: [{kind: ConfigMap, name: v}]"),
        "d/kustomization.yaml": "configMapGenerator: [{name: v, files: [values.yaml=mine.yaml]}]",
        "d/mine.yaml": "settings: {queue: q}",
    }
    assert value_of(deploy(files=files, paths=["d"]), "queue") == "q"


def test_a_warning_inside_embedded_yaml_has_the_files_line(deploy):
    (warning,) = deploy(argo("values: |\n  settings:\n    queueName: q")).warnings
    assert str(warning.at) == "1.yaml:11"


COMPOSITION = """
    apiVersion: apiextensions.crossplane.io/v1
    kind: Composition
    spec:
      pipeline:
      - input:
          patchSets:
          - name: role
            patches:
            - {fromFieldPath: status.role, toFieldPath: spec.forProvider.manifest.spec.role}
          resources:
          - base:
              apiVersion: helm.crossplane.io/v1beta1
              kind: Release
              spec: {forProvider: {chart: {name: widget}}}
            patches:
            - type: CombineFromComposite
              toFieldPath: spec.forProvider.values.settings[queue]
            - fromFieldPath: spec.isolated
              toFieldPath: spec.forProvider.values.settings.isolated
            - fromFieldPath: spec.id
              toFieldPath: spec.forProvider.values.settings.queueName
          - base:
              apiVersion: kubernetes.crossplane.io/v1alpha1
              kind: Object
              spec: {forProvider: {manifest: {apiVersion: widget.example.com/v1, kind: Machine, spec: {}}}}
            patches:
            - {type: PatchSet, patchSetName: role}
            - {type: ToCompositeFieldPath, toFieldPath: spec.forProvider.manifest.spec.reservations}
"""


def test_patched_fields_of_a_composition_count_as_set(deploy, widget):
    deployment = deploy(COMPOSITION)
    found = {name: need.need for name, need in needs(widget, deployment).items()}
    assert found["sqs:ReceiveMessage"] == found["iam:CreateInstanceProfile"] == "required"
    assert (found["pricing:GetProducts"], found["ec2:DescribeCapacityReservations"]) == ("depends", "latent")
    assert [(each.kind, str(each.at)) for each in deployment.warnings] == [("ignored-setting", "1.yaml:21")]


@pytest.mark.parametrize(
    "unseen",
    [
        "apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nspec: {pipeline: [{input: {t: Machine}}]}",
        "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\npatches: [{target: {kind: Machine}}]",
        machine("{}", "old", "v1beta1"),
        machine("{Role: r}", "other"),
        machine("{\uff52ole: r}", "other"),
    ],
)
def test_a_resource_that_cannot_be_seen_keeps_its_gates_open(deploy, unseen):
    deployment = deploy(machine("{}"), unseen)
    assert (deployment.evaluate(ROLE).holds, len(deployment.warnings)) == (None, 1)


def test_a_kustomize_patch_of_the_release_makes_settings_unknown(deploy, widget):
    patch = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\npatches: [{target: {kind: HelmRelease}}]"
    assert needs(widget, deploy(flux("values: {}"), patch))["sqs:ReceiveMessage"].need == "depends"


@pytest.mark.parametrize(
    "texts",
    [
        (flux("values: {settings: {queue: q}}"), flux("values: {settings: {isolated: true}}")),
        (workload("{image: widget, args: [--queue=q]}"), workload("{env: [{name: ISOLATED, value: 'true'}]}")),
    ],
)
def test_settings_of_a_base_and_its_patch_count_together(deploy, texts):
    assert deploy(*texts).evaluate(gate([setting("queue"), setting("isolated")])).holds is True


def terraform(body, rest=""):
    return {"main.tf": f'resource "helm_release" "w" {{\n  chart = "widget"\n{body}\n}}\n{rest}'}


HEREDOC = "values = [<<-EOT\n  settings:\n    clusterName: ${module.eks.name}\n    %s\n  EOT\n]"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("", ""),
        (HEREDOC % "queue: ${var.queue}", "default-q"),
        (HEREDOC % "queue: ${module.queue.name}", "?"),
        (HEREDOC % "${module.more.lines}", "?"),
        ('values = [yamlencode({settings = {queue = "a"}}), jsonencode({settings = {queue = "b"}})]', "b"),
        ('values = [templatefile("${path.module}/values.tpl", {q = "templated"})]', "templated"),
        ("values = module.other.values", "?"),
        ('values = ["settings: {queue: a}"]\nset {\n name = "settings.queue"\n value = "b"\n}', "b"),
        ('set = [{name = "settings.queue", value = var.queue}]', "default-q"),
        ('set = [{name = "settings.clusterName", value = module.eks.name}]', ""),
        ("set = module.other.settings", "?"),
        ('dynamic "set" {\n for_each = module.a.b\n content {\n name = "settings.queue"\n value = "x"\n}\n}', "?"),
        ('postrender {\n binary_path = "x"\n}', "?"),
    ],
)
def test_terraforms_helm_release(deploy, body, expected):
    files = terraform(body, 'variable "queue" { default = "default-q" }') | {"values.tpl": "settings:\n  queue: ${q}\n"}
    assert value_of(deploy(files=files, paths=["main.tf"]), "queue") == expected


def test_terraform_variables_and_lines(deploy):
    files = terraform(HEREDOC % "queue: ${var.q}\n    queueName: x", 'variable "q" {}')
    deployment = deploy(files=files, variables={"q": "given"})
    assert value_of(deployment, "queue") == "given"
    assert [str(warning.at) for warning in deployment.warnings] == ["main.tf:7"]


@pytest.mark.parametrize(
    ("resource", "expected"),
    [
        (f'"kubectl_manifest" "m" {{\nyaml_body = <<EOT\n{machine("{role: node-${module.a.b}}")}EOT\n}}', True),
        (f'"kubectl_manifest" "m" {{\nyaml_body = <<EOT\n{machine("{}")}EOT\n}}', False),
        ('"kubectl_manifest" "m" {\nyaml_body = module.a.yaml\n}', None),
        (
            '"kubernetes_manifest" "m" {\nmanifest = {apiVersion = "widget.example.com/v1", kind = "Machine", '
            'spec = {role = "r"}}\n}',
            True,
        ),
    ],
)
def test_terraforms_manifests(deploy, resource, expected):
    assert deploy(machine("{}", "x"), files={"main.tf": f"resource {resource}\n"}).evaluate(ROLE).holds is expected
