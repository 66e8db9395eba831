"""Generated Go programs and Terraform modules of any size, as files by name."""

from collections.abc import Callable

Files = dict[str, str]

HEAD = """package main

import (
	"context"
	"flag"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
)

var client *ec2.Client = ec2.New(ec2.Options{})
var on = flag.Bool("on", false, "")

func call() error { _, err := client.DescribeVpcs(context.TODO(), nil); return err }
func main() { flag.Parse(); if f0(*on) != nil { panic("denied") } }
"""


def ladder(size: int, body: Callable[[int], str], last: str = "return call()") -> str:
    steps = [f"func f{n}(x bool) error {{ {body(n)} }}\n" for n in range(size)]
    return "".join(steps) + f"func f{size}(x bool) error {{ if !x {{ return nil }}; {last} }}\n"


def implementations(size: int) -> str:
    types = "".join(f"type t{n} struct{{}}\nfunc (t{n}) run() error {{ return call() }}\n" for n in range(size))
    each = ", ".join(f"t{n}{{}}" for n in range(size))
    loop = f"for _, r := range []runner{{{each}}} {{ if err := r.run(); err != nil {{ return err }} }}; return nil"
    return f"type runner interface {{ run() error }}\n{types}func f0(x bool) error {{ {loop} }}\n"


def flags(size: int, test: str) -> str:
    declared = "".join(
        f'var a{n}, b{n} = flag.Bool("a{n}", false, ""), flag.Bool("b{n}", false, "")\n' for n in range(size)
    )
    return declared + ladder(size, lambda n: f"if {test.format(n)} {{ return f{n + 1}(x) }}; return nil")


def diamonds(size: int) -> str:
    return ladder(size, lambda n: f"if e := f{n + 1}(x); e != nil {{ return e }}; return f{n + 1}(!x)")


def recursion(size: int) -> str:
    return ladder(size, lambda n: f"f{n // 2}(x); return f{n + 1}(x)", "f0(x); return call()")


def sites(size: int, handling: str) -> str:
    call = f"\tif _, err := client.DescribeTags(context.TODO(), nil); err != nil {{ {handling} }}\n"
    return f"func f0(x bool) error {{\n{call * size}\treturn nil\n}}\n"


def wide(size: int) -> str:
    call = "_, err := client.DescribeTags(context.TODO(), nil); return err"
    steps = "".join(f"func g{n}() error {{ {call} }}\n" for n in range(size))
    calls = "".join(f"\tif x {{ err = g{n}() }}\n\tif err != nil {{ return err }}\n" for n in range(size))
    return f"{steps}func f0(x bool) (err error) {{\n{calls}\treturn nil\n}}\n"


def program(code: str) -> Files:
    return {"go.mod": "module example.com/scaling\n", "main.go": HEAD + code}


ACTIONS = ("ec2:RunInstances", "ec2:CreateTags", "ec2:Describe*", "iam:PassRole", "s3:GetObject")


def statement(n: int) -> str:
    test = f'condition {{\ntest = "StringEquals"\nvariable = "aws:RequestTag/t{n}"\nvalues = ["v"]\n}}\n' * (n % 2)
    scope = f'actions = ["{ACTIONS[n % len(ACTIONS)]}"]\nresources = ["arn:aws:ec2:*:*:instance/i{n}*"]'
    return f'statement {{\nsid = "S{n}"\n{scope}\n{test}}}\n'


def document(name: str, body: str, sources: str = "") -> str:
    return f'data "aws_iam_policy_document" "{name}" {{\nsource_policy_documents = [{sources}]\n{body}}}\n'


def json_of(name: str) -> str:
    return f"data.aws_iam_policy_document.{name}.json"


def module(declarations: str, body: str, sources: str = "") -> Files:
    policy = f'resource "aws_iam_policy" "karpenter" {{\npolicy = {json_of("all")}\n}}\n'
    return {"main.tf": declarations + document("all", body, sources) + policy}


def documents(size: int) -> Files:
    declared = "".join(document(f"d{n}", statement(n)) for n in range(size))
    return module(declared, "", ", ".join(json_of(f"d{n}") for n in range(size)))


def nested_documents(size: int) -> Files:
    declared = "".join(document(f"d{n}", statement(n), json_of(f"d{n - 1}") if n else "") for n in range(size))
    return module(declared, "", json_of(f"d{size - 1}"))


def locals_chain(size: int) -> Files:
    values = "".join(f'l{n + 1} = local.l{n} == "" ? "ec2:CreateTags" : lower(local.l{n})\n' for n in range(size))
    return module(
        f'locals {{\nl0 = ""\n{values}}}\n', f'statement {{\nactions = [local.l{size}]\nresources = ["*"]\n}}\n'
    )


def child_modules(size: int) -> Files:
    calls = "".join(f'module "m{n}" {{\nsource = "./child"\nname = "n{n}"\n}}\n' for n in range(size))
    grant = 'statement {\nactions = ["ec2:CreateTags"]\nresources = ["arn:aws:ec2:*:*:instance/${var.name}"]\n}\n'
    child = f'variable "name" {{}}\n{document("own", grant)}output "json" {{\nvalue = {json_of("own")}\n}}\n'
    return module(calls, "", ", ".join(f"module.m{n}.json" for n in range(size))) | {"child/main.tf": child}


SHAPES: dict[str, tuple[int, Callable[[int], Files]]] = {
    "chain": (400, lambda size: program(ladder(size, lambda n: f"return f{n + 1}(x)"))),
    "diamonds": (200, lambda size: program(diamonds(size))),
    "recursion": (600, lambda size: program(recursion(size))),
    "implementations": (600, lambda size: program(implementations(size))),
    "flags": (400, lambda size: program(flags(size, "*a{0}"))),
    "alternatives": (40, lambda size: program(flags(size, "*a{0} || *b{0}"))),
    "wide": (200, lambda size: program(wide(size))),
    "sites": (200, lambda size: program(sites(size, "return err"))),
    "tolerant-sites": (200, lambda size: program(sites(size, "println(err)"))),
    "tf-statements": (100, lambda size: module("", "".join(map(statement, range(size))))),
    "tf-documents": (100, documents),
    "tf-nested-documents": (10, nested_documents),
    "tf-locals": (300, locals_chain),
    "tf-modules": (50, child_modules),
}
"""Each with its smaller size."""
