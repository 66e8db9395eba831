import pytest

from analyzer.errors import CallpathError
from analyzer.iam.policy import Unknown

COMPOSITION = """\
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
spec:
  pipeline:
    - input:
        patchSets:
          - name: document
            patches:
              - type: CombineFromComposite
                toFieldPath: spec.forProvider.policy
                combine:
                  variables: [{fromFieldPath: spec.parameters.region}, {fromFieldPath: spec.cluster}]
                  string:
                    fmt: |
                      {"Statement": [
                        {"Effect": "Allow", "Action": "a:b", "Resource": "arn:%[2]s:%[1]s:%s:100%%"}
                      ]}
        resources:
          - name: role
            base:
              apiVersion: iam.aws.upbound.io/v1beta1
              kind: Role
              metadata: {labels: {for: controller}}
              spec:
                forProvider:
                  assumeRolePolicy: '{"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "sts:X"}]}'
                  inlinePolicy:
                    - {name: own, policy: '{"Statement": [{"Effect": "Allow", "Action": "a:c", "Resource": "*"}]}'}
          - name: policy
            base:
              apiVersion: iam.aws.upbound.io/v1beta1
              kind: Policy
              spec: {forProvider: {policy: '{"Statement": [{"Effect": "Allow", "Action": "a:base", "Resource": "*"}]}'}}
            patches: [{type: PatchSet, patchSetName: document}]
          - name: attachment
            base:
              apiVersion: iam.aws.upbound.io/v1beta1
              kind: RolePolicyAttachment
              spec:
                forProvider:
                  policyArnSelector: {matchControllerRef: true}
                  roleSelector: {matchLabels: {for: controller}}
"""


def test_a_patch_replaces_the_base_and_selectors_join_a_roles_policies(read):
    policies = read({"c.yaml": COMPOSITION})
    assert [(each.name, each.kind) for each in policies.documents] == [
        ("role/own", "inline-role"),
        ("policy", "managed"),
    ]
    cluster, patched = Unknown("spec.cluster"), policies.statements[1]
    assert (policies.granted, patched.at.line) == (["a:b", "a:c"], 16)
    assert patched.resources.items == (("arn:", cluster, ":", Unknown("region"), ":", cluster, ":100%"),)


def test_a_policy_that_the_composite_supplies_is_unknown(read):
    patch = "{fromFieldPath: spec.document, toFieldPath: spec.forProvider.policy}"
    policies = read({"c.yaml": COMPOSITION.replace("{type: PatchSet, patchSetName: document}", patch)})
    assert (policies.granted, policies.statements[1].actions.more) == (["a:c"], Unknown("spec.document"))


def test_a_misspelt_patch_type_is_an_error(read):
    with pytest.raises(CallpathError, match=r'c.yaml:9: .* type "combineFromComposite"'):
        read({"c.yaml": COMPOSITION.replace("CombineFrom", "combineFrom")})


def test_a_templating_function_is_refused(read):
    source = COMPOSITION[: COMPOSITION.index("patchSets")] + "inline: {template: 'Statement: {{ .x }}'}\n"
    with pytest.raises(CallpathError) as raised:
        read({"c.yaml": source})
    assert "not valid until its function renders it" in raised.value.hint


def test_eksctl_service_accounts_are_apart(read):
    account = (
        "  - metadata: {name: %s}\n    attachPolicy: {Statement: [{Effect: Allow, Action: '%s', Resource: '*'}]}\n"
    )
    source = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\niam:\n serviceAccounts:\n"
    files = {"c.yaml": source + account % ("dns", "a:a") + account % ("scaler", "b:b")}
    assert read(files, program="scaler").granted == ["b:b"]
    assert read(files, select=["dns"]).granted == ["a:a"]
