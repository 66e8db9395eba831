"""Damaged files give policies or a CallpathError, and nothing else. CALLPATH_FUZZ_SECONDS makes each run longer."""

import json
import random
import re
from contextlib import suppress

import pytest

from analyzer.errors import CallpathError
from analyzer.iam.policy import show
from tests.fuzzing import seeds
from tests.iam.read.test_cloudformation import PROD, TEMPLATE
from tests.iam.read.test_json import POLICY
from tests.iam.read.test_kubernetes import COMPOSITION
from tests.terraform.test_expressions import KNOWN

MODULE = """\
variable "on" { type = bool }
variable "name" { default = "" }
variable "more" {
  type    = list(object({ sid = optional(string), actions = list(string) }))
  default = [{ actions = ["s3:Get"] }]
}
locals {
  text = <<-EOT
    {"Statement": [%{ if var.on }{"Effect": "Deny", "Action": "a:b", "Resource": ${jsonencode(var.name)}}%{ endif }]}
  EOT
}
module "m" {
  source = "a/iam/aws"
  policy = local.text
}
data "aws_iam_policy_document" "d" {
  count                     = var.on ? 1 : 0
  override_policy_documents = [local.text, jsonencode({ Statement = { Effect = "Deny", Action = 1, Resource = 1 } })]
  dynamic "statement" {
    for_each = { for i, each in var.more : i => each if each != null }
    content {
      sid       = statement.value.sid
      actions   = statement.value.actions
      resources = concat([aws_iam_role.r.arn], var.arns)
      condition {
        test     = "Null"
        variable = "k/${var.name}"
        values   = [true]
      }
    }
  }
}
resource "aws_iam_role" "r" { name_prefix = var.name }
resource "aws_iam_role_policy" "scaler" {
  for_each = toset(["a"])
  role     = aws_iam_role.r.id
  policy   = one(data.aws_iam_policy_document.d[*].json)
}
"""
DOCUMENT = {
    "statement": [
        {"actions": ["a:b"], "resources": [None], "condition": [{"test": "T", "variable": "k", "values": []}]}
    ]
}
SOURCE = "data.aws_iam_policy_document.d"
PLAN = {
    "terraform_version": "1",
    "planned_values": {
        "root_module": {
            "resources": [
                {"address": "aws_iam_role_policy.p", "type": "aws_iam_role_policy", "values": {"role": "r"}},
                {
                    "address": "aws_iam_role.r",
                    "type": "aws_iam_role",
                    "values": {"name": "r", "inline_policy": [{"policy": POLICY}]},
                },
                {"address": SOURCE, "mode": "data", "type": "aws_iam_policy_document", "values": DOCUMENT},
            ]
        }
    },
    "resource_changes": [{"address": SOURCE, "change": {"after_unknown": {"statement": [{"resources": [True]}]}}}],
    "configuration": {
        "root_module": {
            "resources": [{"address": "aws_iam_role_policy.p", "expressions": {"policy": {"references": [SOURCE]}}}]
        }
    },
}
SAMPLES = {
    "main.tf": MODULE,
    "expression.tf": 'resource "aws_iam_policy" "p" {\n policy = '
    'jsonencode({ Statement = [{ Effect = "Allow", Action = (\n@\n), Resource = "*" }] })\n}',
    "main.tf.json": json.dumps(
        {"data": {"aws_iam_policy_document": {"d": {**DOCUMENT, "count": "${var.on ? 1 : 0}"}}}}
    ),
    "policy.json": POLICY,
    "policy.tftpl": POLICY.replace("${aws", "$${aws").replace(
        '"ec2:B",', '%{ for a in ["a:b", more] }"${a}",%{ endfor }'
    ),
    "plan.json": json.dumps(PLAN),
    "template.yaml": TEMPLATE + PROD,
    "composition.yaml": COMPOSITION,
}
_TOKEN = re.compile(r'"[\w:.*-]*"|\w+|\s+|.', re.DOTALL)
_VALUES = [
    "null",
    "[]",
    "{}",
    '""',
    "1",
    "-1",
    "1e400",
    "true",
    "[[]]",
    "[null]",
    '{"a": {}}',
    "var.x",
    '"${var.x}"',
    "\U000f0000",
    r'"\ud800"',
    "\0",
]
_VALUES += [
    "(var.x ? [] : null)",
    '(var.x ? "a" : {})',
    "aws_iam_role.r",
    'concat(["a"], var.x)',
    "!Ref Cluster",
    "!If [IsProd, [], {}]",
]


def damaged(rng, sample):
    tokens = _TOKEN.findall(sample.replace("@", rng.choice(KNOWN)[0]))
    for _ in range(rng.choice((1, 1, 2, 4))):
        start = rng.choice([n for n, token in enumerate(tokens) if token[-1:].isalnum() or len(token) > 2] or [0])
        replacement = rng.choice((_VALUES, _VALUES, tokens or [""]))
        if rng.random() < 0.15:
            start = rng.randrange(len(tokens) + 1)
        tokens[start : start + rng.choice((1, 1, 1, 1, 0, 3))] = [rng.choice(replacement)]
    return "".join(tokens)


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files(read, name):
    hints = {"program": "scaler", "needed": ["a:b", "ec2:A"]}
    assert read({name: SAMPLES[name].replace("@", '"a:b"')}, **hints).statements
    for seed in seeds(60):
        text = damaged(random.Random(seed), SAMPLES[name])
        try:
            with suppress(CallpathError):
                policies = read({name: text}, **hints)
                assert all(show(each.rendered).startswith("{") for each in policies.documents if each.rendered)
        except Exception as error:
            error.add_note(f"seed {seed}:\n{text}")
            raise
