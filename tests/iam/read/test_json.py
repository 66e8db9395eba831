import json
from pathlib import Path
from urllib.parse import quote

import pytest

from analyzer.errors import CallpathError
from analyzer.iam.policy import Unknown, show
from analyzer.iam.read import load_boundaries, load_policies

POLICY = """{
  "Version": "2012-10-17",
  "Statement": [
    {"Effect": "Allow", "Resource": "*",
     "Action": ["ec2:B",
                "ec2:A"]},
    {"Sid": "S", "Effect": "Deny", "NotAction": "iam:*", "NotResource": ["arn:${aws:username}"],
     "Condition": {"Bool": {"k": true}, "NumericLessThan": {"n": [1]}}}
  ]
}
"""


def allow(*actions, **more):
    return {"Statement": {"Effect": "Allow", "Action": list(actions), "Resource": "*", **more}}


def test_statements_have_their_parts_and_lines(read):
    (document,) = read({"policy": POLICY}).documents
    first, second = document.statements
    assert (first.at.line, [each.line for each in first.actions.places]) == (4, [5, 6])
    assert (second.sid, second.effect, second.not_action, second.not_resource) == ("S", "Deny", True, True)
    assert second.resources.items == (("arn:${aws:username}",),)
    assert [(show(c.key), c.values.items) for c in second.conditions] == [("k", (("true",),)), ("n", (("1",),))]
    assert show(document.rendered) == json.dumps(json.loads(POLICY), separators=(",", ":"))


@pytest.mark.parametrize(
    "content",
    [POLICY.encode("utf-8-sig"), POLICY.encode("utf-16"), POLICY.replace("\n", "\r\n"), POLICY.replace("  ", "\t")],
)
def test_the_way_a_file_is_saved_changes_nothing(read, content):
    assert read({"p.json": content}) == read({"p.json": POLICY})


@pytest.mark.parametrize(
    ("output", "kind"),
    [
        ({"PolicyVersion": {"Document": allow("a:b"), "IsDefaultVersion": False}}, "managed"),
        ({"PolicyVersion": {"Document": quote(json.dumps(allow("a:b")))}}, "managed"),
        ({"RoleName": "r", "PolicyName": "p", "PolicyDocument": allow("a:b")}, "inline-role"),
        ({"UserName": "u", "PolicyName": "p", "PolicyDocument": json.dumps(allow("a:b"))}, "inline-user"),
        (json.dumps(allow("a:b")), "unstated"),
        ([allow("a:b")["Statement"]], "unstated"),
    ],
)
def test_what_the_aws_cli_prints(read, output, kind):
    policies = read({"out.json": json.dumps(output)})
    assert (policies.granted, policies.documents[0].kind) == (["a:b"], kind)


def test_an_accounts_roles_hold_the_default_versions_of_their_policies(read):
    versions = [
        {"Document": allow("a:new"), "IsDefaultVersion": True},
        {"Document": allow("a:old"), "IsDefaultVersion": False},
    ]
    role = {
        "RoleName": "r",
        "AssumeRolePolicyDocument": allow("sts:AssumeRole", Principal="*"),
        "RolePolicyList": [{"PolicyName": "own", "PolicyDocument": allow("a:inline")}],
        "AttachedManagedPolicies": [{"PolicyName": "p", "PolicyArn": "arn:p"}],
    }
    details = {
        "RoleDetailList": [role],
        "Policies": [{"PolicyName": "p", "Arn": "arn:p", "PolicyVersionList": versions}],
    }
    assert read({"all.json": json.dumps(details)}).granted == ["a:inline", "a:new"]


@pytest.mark.parametrize("blank", ["${NAME}", "$NAME", "{{ NAME }}", "<NAME>"])
def test_a_blank_is_unknown_until_it_is_given(read, blank):
    files = {"p.json": json.dumps(allow("a:b", Resource=f"arn:{blank}/*"))}
    assert read(files).statements[0].resources.items == (("arn:", Unknown("NAME"), "/*"),)
    assert read(files, variables={"NAME": "n"}).statements[0].resources.items == (("arn:n/*",),)


def test_an_unquoted_template_variable_is_an_unknown_list(read):
    text = '{"Statement": [\n{"Effect": "Allow", "Action": "a:b", "Resource": ["arn:${p}", ${more}]}]}'
    (statement,) = read({"p.json.tpl": text}).statements
    assert (statement.resources.items, statement.resources.more) == ((("arn:", Unknown("p")),), Unknown("more"))
    assert str(statement.at) == "p.json.tpl:2"


def test_a_statement_under_a_template_condition_may_not_exist(read):
    statement = '{"Effect": "Allow", "Action": "a:%s", "Resource": "$${aws:x}"}'
    files = {"p.tftpl": '{"Statement": [\n%{ if on }\n' + statement % "b" + ",\n%{ endif }\n" + statement % "c" + "]}"}
    assert [(each.at.line, each.only_if) for each in read(files).statements] == [(3, Unknown("on")), (5, None)]
    assert read(files, variables={"on": "false"}).granted == ["a:c"]


@pytest.mark.parametrize(
    "files",
    [
        {"p.json": '{"Statement": [\n{{ range .Statements }}{{ . }}{{ end }}]}'},
        {"p.json.j2": '{"Statement": [\n{% if x %}{}{% endif %}]}'},
        {"p.yaml": "kind: Policy\nspec: {{ toYaml .Values.policy }}\n"},
        {"p.yaml": "kind: Policy\n{{- if .Values.on }}\nspec: {}\n{{- end }}\n"},
    ],
)
def test_another_engines_template_is_refused(read, files):
    with pytest.raises(CallpathError, match=r":2: this is a template .* not valid until it is rendered"):
        read(files)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("{}", "no identity policy"),
        (json.dumps(allow("sqs:SendMessage", Principal="*")), "resource policies are left out"),
        (POLICY.replace('"*",', '"*",,'), "p.json:4: not valid JSON"),
        (POLICY.replace('"Action"', '"actions"'), 'p.json:4: .* it is spelled "Action"'),
        (POLICY.replace('"Statement"', '"statement"'), 'it is spelled "Statement"'),
        (POLICY.replace('"Allow"', '"allow"'), 'p.json:4: "Effect" must be'),
        (POLICY.replace('"Resource": "*",', ""), 'p.json:4: .* one of "Resource"'),
        (POLICY.replace("NumericLessThan", "Bool"), 'p.json:8: "Bool" is written twice'),
        (POLICY.replace('"ec2:A"', "{}"), "p.json:6: a string"),
        ('{"Statement": ' + "[" * 200 + "]" * 200 + "}", "limit"),
    ],
    ids=lambda each: each[-20:],
)
def test_a_bad_file_gets_its_cause(read, text, message):
    with pytest.raises(CallpathError, match=message):
        read({"p.json": text})


def test_a_list_of_documents_is_one_split_policy(read):
    policies = read({"p.json": json.dumps([allow("a:a"), allow("a:a", "b:b")])}, needed=["a:a"])
    assert [(each.name, each.kind) for each in policies.documents] == [
        ("p.json[0]", "managed"),
        ("p.json[1]", "managed"),
    ]


def test_markup_is_not_a_blank(read):
    policies = read({"p.json": json.dumps(allow("a:<b>x</b>", Sid="<i>"))})
    assert (policies.granted, policies.statements[0].sid) == (["a:<b>x</b>"], "<i>")


def test_each_path_adds_its_documents_once(read):
    read({"a.json": json.dumps(allow("a:a")), "b.json": json.dumps(allow("b:b"))})
    assert [each.name for each in load_policies([Path("a.json"), Path("b.json"), Path("a.json")]).documents] == [
        "a.json",
        "b.json",
    ]


def test_boundaries_and_service_control_policies(read):
    scp = {"Policy": {"PolicySummary": {"Name": "s"}, "Content": json.dumps(allow("*"))}}
    read({"a": POLICY, "b": json.dumps(allow("a:b", Effect="Deny")), "c": json.dumps(scp)})
    assert [each.documents[0].kind for each in load_boundaries([Path("a"), Path("b"), Path("c")])] == [
        "boundary",
        "scp",
        "scp",
    ]


def test_a_link_out_of_a_directory_is_not_followed(read):
    read({"secret.json": json.dumps(allow("hidden:x")), "tree/p.json": POLICY})
    Path("tree/link.json").symlink_to("../secret.json")
    policies = read({}, path="tree")
    assert policies.granted == ["ec2:A", "ec2:B"]
    assert "link.json leads outside" in policies.chosen


def test_too_many_statements_are_refused_before_their_lines_are_found(read, monkeypatch):
    monkeypatch.delattr("analyzer.iam.read.files.parse_json")
    text = json.dumps({"Document": {"Statement": [{"Effect": "Allow"}] * 10_001}})
    with pytest.raises(CallpathError, match="limit of 10,000 statements"):
        read({"p.json": text})
