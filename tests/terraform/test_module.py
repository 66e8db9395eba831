import json
import os

import pytest

from analyzer.errors import CallpathError
from analyzer.partial import Unknown
from analyzer.terraform.module import load_module
from analyzer.terraform.variables import read_variables


def test_variables_take_their_types_and_optional_attributes(value):
    declarations = """variable "v" {
      type = list(object({ on = bool, n = optional(number, 2), s = optional(set(string)) }))
    }"""
    given = '[{ on = "true", s = ["b", "a"] }, { on = false, n = "3" }]'
    assert value("var.v", declarations, v=given) == [
        {"on": True, "n": 2, "s": ["a", "b"]},
        {"on": False, "n": 3, "s": None},
    ]


def test_a_value_of_the_wrong_type_is_an_error(value):
    with pytest.raises(CallpathError, match="--var v: true or false"):
        value("var.v", 'variable "v" { type = bool }', v="yes")


def test_later_sources_of_a_variable_win(value):
    declarations = "".join(f'variable "{name}" {{ default = "default" }}\n' for name in "abcd")
    files = {
        "terraform.tfvars": 'b = "tfvars"\nc = "tfvars"',
        "z.auto.tfvars.json": '{"c": "auto", "d": "auto"}',
        "other.tfvars": "a = 1",
    }
    assert value("[var.a, var.b, var.c, var.d]", declarations, files, d="given") == [
        "default",
        "tfvars",
        "auto",
        "given",
    ]


def test_a_variable_file_is_spelled_as_options(tmp_path):
    (tmp_path / "prod.tfvars").write_text('name = "p"\non = true\narns = ["$${x}"]\n')
    assert read_variables(tmp_path / "prod.tfvars") == {"name": "p", "on": "true", "arns": '["$${x}"]'}


def test_an_empty_default_is_empty_in_tests_and_unknown_in_text(value):
    declaration = 'variable "name" { default = "" }'
    assert value('var.name == "" ? coalesce(var.name, "a") : "b"', declaration) == "a"
    assert value('"cluster/${var.name}"', declaration) == "cluster/${var.name}"
    assert value('"cluster/${var.name}"', declaration, name="") == "cluster/"


def test_instances_and_dynamic_blocks(module):
    root = module("""
        variable "more" {}
        resource "helm_release" "r" {
          for_each = toset(["b", "a"])
          set { name = each.key }
          dynamic "set" {
            for_each = { k = 1 }
            iterator = it
            content { name = it.key }
          }
          dynamic "set" {
            for_each = var.more
            content { name = set.value.name }
          }
        }""")
    first, second = root.instances("helm_release")
    assert (first.address, second.address) == ('helm_release.r["a"]', 'helm_release.r["b"]')
    assert [(each.get("name"), each.only_if, each.at.line) for each in first.blocks("set")] == [
        ("a", None, 5),
        ("k", None, 9),
        (Unknown("var.more[*].name"), Unknown("var.more"), 13),
    ]


def test_arns_follow_from_names(value):
    declarations = (
        'resource "aws_iam_role" "r" {\n name = "n"\n path = "/p/"\n}\n'
        'resource "aws_sqs_queue" "q" { name_prefix = "q-" }'
    )
    assert value("aws_iam_role.r.arn", declarations) == "arn:${partition}:iam::${account}:role/p/n"
    assert (
        value("aws_sqs_queue.q.arn", declarations, region="r")
        == "arn:${partition}:sqs:r:${account}:q-${aws_sqs_queue.q.suffix}"
    )


def test_the_region_is_the_default_providers(value):
    providers = 'provider "aws" { region = "here" }\nprovider "aws" {\n alias = "b"\n region = "there"\n}\n'
    assert value("data.aws_region.r.name", providers + 'data "aws_region" "r" {}') == "here"


def test_another_providers_region_is_not_the_deployments(value):
    assert value("data.aws_region.r.name", 'data "aws_region" "r" { provider = aws.other }') == "${aws.other.region}"


CHILD = 'variable "v" { default = "d" }\noutput "o" { value = "${var.v}:${path.module}" }'


def test_local_and_installed_modules_are_followed(value):
    declarations = (
        'module "a" {\n source = "./a"\n v = "given"\n}\n'
        'module "b" { source = "x/y/z" }\nmodule "c" { source = "x/y/z" }'
    )
    index = json.dumps({"Modules": [{"Key": "b", "Dir": ".terraform/modules/b"}]})
    files = {"a/main.tf": CHILD, ".terraform/modules/modules.json": index, ".terraform/modules/b/main.tf": CHILD}
    expected = ["given:a", "d:.terraform/modules/b", Unknown("module.c.o")]
    assert value("[module.a.o, module.b.o, module.c.o]", declarations, files) == expected


def test_override_files_and_json_syntax(value):
    files = {
        "a_override.tf": 'variable "v" { default = "new" }',
        "more.tf.json": json.dumps({"locals": {"//": "note", "l": ["${upper(var.v)}!", "${[1]}"]}}),
    }
    assert value("local.l", 'variable "v" { default = "old" }', files) == ["NEW!", [1]]


def test_a_name_declared_twice_is_an_error_unless_one_file_was_named(module, tmp_path):
    with pytest.raises(CallpathError, match=r"other.tf:1: output.o is also declared at .*main.tf:1"):
        module('output "o" { value = 1 }', {"other.tf": 'output "o" { value = 2 }'})
    assert [load_module(tmp_path / "root" / name).output("o") for name in ("main.tf", "other.tf")] == [1, 2]


def test_a_syntax_error_has_its_line(module):
    with pytest.raises(CallpathError, match=r"main.tf:3: not valid Terraform"):
        module("locals {\n  a = 1\n  b = [1 2]\n}\n")


@pytest.mark.parametrize("number", ["0x10", "1e4.5"])
def test_a_malformed_number_is_an_error(value, number):
    with pytest.raises(CallpathError, match="not a valid number"):
        value(number)


def test_files_and_templates(value):
    files = {"a.txt": "x\n", "t.tpl": "%{ for v in items ~}\n${v}$${k}\n%{ endfor ~}"}
    expression = (
        '[file("${path.module}/a.txt"), templatefile("t.tpl", { items = [1, 2] }),'
        'fileset(".", "*.txt"), fileexists("b")]'
    )
    assert value(expression, files=files) == ["x\n", "1${k}\n2${k}\n", ["a.txt"], False]


@pytest.mark.parametrize(
    "expression",
    [
        'file("../secret")',
        'file("${path.cwd}/../secret")',
        'try(file("../secret"), "")',
        'file("link")',
        'file("up/secret")',
        'file("~/secret")',
        'templatefile("link", {})',
        'fileexists("../secret")',
        'fileset("..", "*")',
    ],
)
def test_nothing_outside_the_directory_is_read(value, tmp_path, expression):
    (tmp_path / "root").mkdir()
    (tmp_path / "secret").write_text("hidden")
    (tmp_path / "root" / "link").symlink_to("../secret")
    (tmp_path / "root" / "up").symlink_to("..")
    assert "is outside" in value(expression).reason


def test_linked_source_and_modules_outside_are_not_read(module, tmp_path):
    (tmp_path / "root").mkdir()
    (tmp_path / "outside.tf").write_text('locals { l = "hidden" }\noutput "o" { value = "hidden" }\n')
    (tmp_path / "outside.tfvars").write_text('v = "hidden"')
    (tmp_path / "root" / "link.tf").symlink_to("../outside.tf")
    (tmp_path / "root" / "terraform.tfvars").symlink_to("../outside.tfvars")
    root = module('variable "v" {}\nmodule "m" { source = "../" }\noutput "x" { value = [local.l, module.m.o, var.v] }')
    assert root.output("x") == [Unknown("local.l"), Unknown("module.m.o"), Unknown("var.v")]
    assert [path.name for path in root.root.tree.skipped] == ["link.tf", "terraform.tfvars"]


def test_a_pipe_is_not_waited_for(value, tmp_path):
    (tmp_path / "root").mkdir()
    os.mkfifo(tmp_path / "root" / "pipe")
    assert "no file" in value('file("pipe")').reason


def _chain(length, first, step):
    links = (f"l{n + 1} = {step.replace('@', f'local.l{n}')}" for n in range(length))
    return "\n".join(("locals {", f"l0 = {first}", *links, "}"))


def test_long_chains_and_diamonds_are_evaluated(value):
    assert value("local.l3000", _chain(3000, "0", "max(@, @) + 1")) == 3000
    assert value(" + ".join(["1"] * 3000)) == 3000


@pytest.mark.parametrize("length", [1, 50])
def test_a_cycle_is_unknown(value, length):
    assert "depends on itself" in value(f"local.l{length}", _chain(length, f"local.l{length}", "@")).reason


@pytest.mark.parametrize(
    ("expression", "declarations", "message"),
    [
        ("local.l60", _chain(60, '"ab"', '"${@}${@}"'), "limit"),
        ("local.l60", _chain(60, "[1]", "[@, @]"), "limit"),
        ("local.l60", _chain(60, "[1]", "concat(@, @)"), "limit"),
        ("local.l60", _chain(60, '"aa"', 'replace(@, "a", @)'), "limit"),
        ('indent(1e12, "a\\nb")', "", "limit"),
        ("setproduct(range(1000), range(1000), range(1000))", "", "steps"),
        ("t.r", 'resource "t" "r" { count = 1e9 }', "steps"),
        ("[" * 100 + "]" * 100, "", "nested more than"),
        ("!" * 100 + "true", "", "nested more than"),
        ("module.m.x", 'module "m" { source = "./" }', "modules are nested"),
    ],
    ids=lambda each: each[:20],
)
def test_input_past_a_limit_is_refused(value, expression, declarations, message):
    with pytest.raises(CallpathError, match=message):
        value(expression, declarations)


def test_forty_conditional_additions_to_a_list(value):
    links = (f'l{n + 1} = var.on{n} ? concat(local.l{n}, ["{n}"]) : local.l{n}' for n in range(40))
    found = value("local.l40", "\n".join(("locals {", 'l0 = ["always"]', *links, "}"))).entries
    assert (len(found), [each.value for each in found if not each.only_if]) == (41, ["always"])


def test_too_much_source_is_refused(module):
    with pytest.raises(CallpathError, match="limit of 500,000 words"):
        module("(" * 500_001)
    with pytest.raises(CallpathError, match="limit of 8 MiB"):
        module("#" * (8 * 2**20 + 1))
