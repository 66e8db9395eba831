import json
from pathlib import Path

import pytest

from analyzer.errors import CallpathError
from analyzer.iam.policy import Unknown, show
from analyzer.iam.read import load_policies


def document(name, body):
    return f'data "aws_iam_policy_document" "{name}" {{\n{body}\n}}\n'


def statement(action, more=""):
    return f'statement {{\n  actions = ["{action}"]\n  resources = ["*"]\n  {more}\n}}\n'


def managed(expression):
    return f'resource "aws_iam_policy" "p" {{\n  policy = {expression}\n}}\n'


def json_of(name):
    return f"data.aws_iam_policy_document.{name}.json"


def test_a_document_is_rendered_as_the_provider_renders_it(read):
    source = document(
        "d",
        """statement {
          actions   = ["a:b", "a:b"]
          resources = ["arn:${try(data.aws_partition.p[0].partition, "")}:&{aws:username}"]
          condition {
            test     = "StringEquals"
            variable = "tag/${var.cluster}"
            values   = ["x"]
          }
          condition {
            test     = "StringEquals"
            variable = "tag/${var.cluster}"
            values   = [true]
          }
        }""",
    )
    (found,) = read({"a.tf": source, "b.tf": 'variable "cluster" {}\ndata "aws_partition" "p" { count = 1 }'}).documents
    assert show(found.rendered) == (
        '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"a:b",'
        '"Resource":"arn:${partition}:${aws:username}",'
        '"Condition":{"StringEquals":{"tag/${var.cluster}":["x","true"]}}}]}'
    )
    assert found.statements[0].resources.items == (("arn:", Unknown("partition"), ":${aws:username}"),)


def test_source_and_override_documents_replace_by_sid(read):
    source = document(
        "base", statement("a:kept") + statement("a:one", 'sid = "One"') + statement("a:two", 'sid = "Two"')
    )
    source += document("last", statement("b:two", 'sid = "Two"')) + document("unused", statement("c:c"))
    main = f"""source_policy_documents = [true ? {json_of("base")} : {json_of("unused")}, "{{}}"]
        override_policy_documents = data.aws_iam_policy_document.last[*].json\n"""
    files = {
        "parts.tf": source,
        "main.tf": document("main", main + statement("b:one", 'sid = "One"')) + managed(json_of("main")),
    }
    policies = read(files)
    assert (policies.granted, policies.documents[0].kind) == (["a:kept", "b:one", "b:two"], "managed")
    assert [each.at.file for each in policies.statements] == ["parts.tf", "main.tf", "parts.tf"]
    assert read(files, select=["data.aws_iam_policy_document.last"]).granted == ["b:two"]


def test_an_unknown_override_puts_statements_with_a_sid_in_doubt(read):
    body = "override_policy_documents = var.more\n" + statement("a:a") + statement("a:b", 'sid = "B"')
    statements = read({"a.tf": document("d", body)}).statements
    assert [(each.effect, bool(each.only_if)) for each in statements] == [
        ("Allow", False),
        ("Allow", True),
        (None, False),
    ]


def dynamic(collection, action="a:maybe"):
    return (
        f'dynamic "statement" {{\n for_each = {collection}\n {statement(action).replace("statement", "content", 1)}}}\n'
    )


def test_dynamic_statements(read):
    body = dynamic('["x", "y"]', "a:${statement.value}") + dynamic("[]", "a:never") + dynamic("var.on ? [1] : []")
    policies = read({"a.tf": 'variable "on" {}\n' + document("d", body)})
    assert [(show(each.actions.items[0]), each.only_if) for each in policies.statements] == [
        ("a:x", None),
        ("a:y", None),
        ("a:maybe", Unknown("var.on")),
    ]
    assert [(each.at.line, each.reason) for each in policies.unevaluated] == [
        (21, "whether the statement exists turns on var.on, which is not known")
    ]
    assert "maybe" not in show(policies.documents[0].rendered)


def test_an_unseen_modules_output_can_be_given(read):
    source = 'module "this" { source = "a/b/c" }\n' + document("d", dynamic("module.this.on && true ? [1] : []"))
    assert "turns on module.this.on" in read({"a.tf": source}).unevaluated[0].reason
    assert read({"a.tf": source}, variables={"module.this.on": "true"}).unevaluated == ()


def test_partly_known_lists_in_jsonencode(read):
    source = managed("""jsonencode({ Statement = concat(var.statements, [{
        Effect = "Allow", Action = concat(["a:a"], var.on ? ["a:b"] : []), Resource = concat([var.arn], var.arns),
        Condition = var.condition }]) })""")
    sure, doubtful, rest = read({"a.tf": source}).statements
    assert [(each.actions.items, each.only_if) for each in (sure, doubtful)] == [
        ((("a:a",),), None),
        ((("a:b",),), Unknown("var.on")),
    ]
    assert (sure.resources.items, sure.resources.more) == (((Unknown("var.arn"),),), Unknown("var.arns"))
    assert (sure.more_conditions, rest.effect, rest.actions.more) == (
        Unknown("var.condition"),
        None,
        Unknown("var.statements"),
    )


TEXT = '{"Statement": [\n  {"Effect": "Allow", "Action": "a:b", "Resource": %s}\n]}\n'


@pytest.mark.parametrize(
    ("expression", "place"),
    [
        ("<<-EOT\n" + TEXT % '${jsonencode(["r"])}' + "  EOT", "a.tf:4"),
        ('file("${path.module}/p.json")', "p.json:2"),
        ('jsonencode(jsondecode(file("p.json")))', "p.json:2"),
        ('templatefile("p.tpl", { r = "r" })', "p.tpl:2"),
        ('replace(file("p.tpl"), "$${r}", "r")', "p.tpl:2"),
        ("data.template_file.t.rendered", "p.tpl:2"),
    ],
)
def test_json_text_keeps_its_lines(read, expression, place):
    legacy = 'data "template_file" "t" {\n template = file("p.tpl")\n vars = { r = "r" }\n}'
    (found,) = read({"a.tf": managed(expression) + legacy, "p.json": TEXT % '"r"', "p.tpl": TEXT % '"${r}"'}).statements
    assert (str(found.at), found.resources.items) == (place, (("r",),))


def test_a_file_outside_is_unknown_and_unquoted(read):
    policies = read({"m/a.tf": managed('file("../secret.json")'), "secret.json": TEXT % '"hidden"'})
    assert (policies.granted, str(policies.unevaluated[0].at)) == ([], "m/a.tf:2")
    assert "is outside" in policies.unevaluated[0].reason
    assert "hidden" not in repr(policies)


def test_trust_and_resource_policies_are_left_out(read):
    source = document("trust", statement("sts:AssumeRole", 'principals { type = "Service" }')) + document(
        "d", statement("a:b")
    )
    source += f'resource "aws_iam_role" "r" {{\n inline_policy {{ policy = {json_of("d")} }}\n}}'
    policies = read({"a.tf": source})
    assert (policies.granted, policies.documents[0].kind) == (["a:b"], "inline-role")


@pytest.mark.parametrize(("source", "unevaluated"), [("a/iam/aws//modules/iam-policy", 0), ("a/other/aws", 1)])
def test_a_document_that_is_passed_to_an_unseen_module(read, source, unevaluated):
    call = f'module "m" {{\n source = "{source}"\n policy = {json_of("d")}\n}}'
    policies = read({"a.tf": document("d", statement("a:b")) + call})
    assert (policies.granted, len(policies.unevaluated)) == (["a:b"], unevaluated)


@pytest.mark.parametrize("name", ["MAIN.TF", "main.tf.txt"])
def test_a_named_file_is_read_whatever_its_name_or_encoding(read, name):
    source = managed("<<-EOT\n" + TEXT % '"é"' + "EOT").replace("\n", "\r\n")
    (found,) = read({name: source.encode("utf-8-sig")}).statements
    assert (found.at.line, found.resources.items) == (4, (("é",),))


@pytest.mark.parametrize("default", ['""', "null"])
def test_a_policy_that_the_caller_supplies_is_unknown(read, default):
    policies = read({"a.tf": f'variable "p" {{ default = {default} }}\n' + managed("var.p")})
    assert (policies.statements[0].effect, len(policies.unevaluated)) == (None, 1)


def test_no_actions_grant_nothing_and_no_resources_are_unknown(read):
    (found,) = read({"a.tf": document("d", "statement {\n actions = []\n resources = []\n}")}).statements
    assert (found.actions.items, found.actions.more, bool(found.resources.more)) == ((), None, True)


def test_a_statement_whose_scope_is_in_doubt_still_exists(read):
    merged = 'merge({ Effect = "Allow", Action = "a:b", Resource = "*" }, var.on ? { Condition = { A = {} } } : {})'
    (found,) = read({"a.tf": managed(f"jsonencode({{ Statement = [{merged}] }})")}).statements
    assert (found.only_if, found.more_conditions) == (None, Unknown("var.on"))


def test_a_variable_file_is_given_as_a_path(read):
    read({"a.tf": 'variable "a" {}\n' + document("d", statement("a:${var.a[0]}")), "prod.tfvars": 'a = ["b"]'})
    assert load_policies([Path("a.tf"), Path("prod.tfvars")]).granted == ["a:b"]


def test_a_policy_in_a_local(read):
    assert read({"a.tf": "locals {\n p = <<E\n" + TEXT % '"*"' + "E\n}"}).granted == ["a:b"]


def test_json_syntax(read):
    body = {
        "statement": [
            {
                "actions": ['${"a"}:b'],
                "resources": ["*"],
                "condition": [{"test": "T", "variable": "k", "values": ["v"]}],
            }
        ]
    }
    (found,) = read({"cdk.tf.json": json.dumps({"data": {"aws_iam_policy_document": {"d": body}}})}).statements
    assert (found.actions.items, found.conditions[0].values.items) == ((("a:b",),), (("v",),))


def test_a_count_of_zero_names_the_variable(read):
    with pytest.raises(CallpathError, match="count is 0") as raised:
        read(
            {
                "a.tf": 'variable "on" { default = false }\n'
                + document("d", "count = var.on ? 1 : 0\n" + statement("a:b"))
            }
        )
    assert raised.value.hint == "set --var on=true"


def planned(address, values):
    *_, kind, _ = address.split(".")
    return {"address": address, "type": kind, "mode": "data" if ".data." in address else "managed", "values": values}


def test_a_plan_with_a_document_that_is_read_at_apply(read):
    source, policy = "module.m.data.aws_iam_policy_document.d[0]", "module.m.aws_iam_policy.p[0]"
    resources = [planned(source, {"statement": [{"actions": ["a:b"], "resources": [None, "r"]}]}), planned(policy, {})]
    written = {
        "address": "aws_iam_policy.p",
        "expressions": {"policy": {"references": ["data.aws_iam_policy_document.d[0]"]}},
    }
    plan = {
        "terraform_version": "1.9.0",
        "planned_values": {"root_module": {"child_modules": [{"resources": resources}]}},
        "resource_changes": [
            {
                "address": source,
                "change": {"after_unknown": {"json": True, "statement": [{"resources": [True, False]}]}},
            },
            {"address": policy, "change": {"after_unknown": {"policy": True}}},
        ],
        "configuration": {"root_module": {"module_calls": {"m": {"module": {"resources": [written]}}}}},
    }
    (found,) = read({"plan.json": json.dumps(plan)}).documents
    assert (found.name, found.kind) == (policy, "managed")
    assert found.statements[0].resources.items == ((Unknown(f"{source}.statement[0].resources[0]"),), ("r",))
    del plan["configuration"]
    assert "only known after apply" in read({"plan.json": json.dumps(plan)}).unevaluated[0].reason


def test_state_joins_a_roles_policies_once_each(read):
    inline = {"name": "i", "policy": TEXT % '"inline"'}
    resources = [
        planned("aws_iam_role.r", {"name": "r", "inline_policy": [inline], "managed_policy_arns": ["arn:p"]}),
        planned("aws_iam_role_policy.i", {"role": "r", **inline}),
        planned("aws_iam_policy.p", {"arn": "arn:p", "policy": TEXT % '"managed"'}),
    ]
    shown = {"terraform_version": "1", "values": {"root_module": {"resources": resources}}}
    stored = [
        {**each, "name": each["address"][-1], "instances": [{"attributes": each["values"]}]} for each in resources
    ]
    for state in (shown, {"terraform_version": "1", "resources": stored}):
        assert [each.name for each in read({"state": json.dumps(state)}).documents] == [
            "aws_iam_role_policy.i",
            "aws_iam_policy.p",
        ]


@pytest.mark.parametrize(("value", "expected"), [("var.name", (Unknown("var.name"),)), ('""', ())])
def test_a_lone_empty_condition_value_is_kept(read, value, expected):
    condition = f'condition {{\n test = "StringEquals"\n variable = "k"\n values = [{value}]\n}}'
    source = 'variable "name" { default = "" }\n' + document("d", statement("a:b", condition))
    (found,) = read({"main.tf": source}).statements[0].conditions
    assert found.values.items == (expected,)
