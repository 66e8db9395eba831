import json
import os
import random
import shutil
import subprocess

import pytest

from analyzer.partial import Either, Unknown, entries, is_known

KNOWN = [
    ("false ? 1 : true ? 2 : 3", 2),
    ("true ? 1 : false ? 2 : 3", 1),
    ("true ? false ? 1 : 2 : 3", 2),
    ("10 - 2 - 3 * 2 + 7 % 4", 5),
    ("!false && 1 < 2 || false", True),
    ("-{ a = 2 }.a + [[5]][0][0]", 3),
    ("1 / 4", 0.25),
    ('[1e3, "1e3"]', [1000, "1e3"]),
    ('"1" + 1', 2),
    ('1 == "1"', False),
    ("1 == true", False),
    ("[1, 2].1", 2),
    ("[{ a = 1 }, { a = 2 }][*].a", [1, 2]),
    ("[{ a = 1 }, { a = 2 }].*.a[1]", 2),
    ("null[*]", []),
    ('"a"[*]', ["a"]),
    ('{ ("a") = 1, b : 2, "c d" = 3, 4 = 5 }', {"a": 1, "b": 2, "c d": 3, "4": 5}),
    ("[for k, v in { b = 1, a = 2 } : k]", ["a", "b"]),
    ('[for k, v in toset(["b", "a", "b"]) : "${k}${v}"]', ["aa", "bb"]),
    ('{ for v in ["ab", "ac", "b"] : substr(v, 0, 1) => v... if v != "b" }', {"a": ["ab", "ac"]}),
    (r'" a\t\"\u00e9\\n $${x} %%{y} "', ' a\t"é\\n ${x} %{y} '),
    ('" ${1} ${true} # ${1.5}"', " 1 true # 1.5"),
    ('"${[1]}"', [1]),
    ('"a ${~ "b" ~} c"', "abc"),
    ('"%{ if false }a%{ else } b %{ endif }"', " b "),
    ('"%{ for i, v in ["a", "b"] }${i}=${v},%{ endfor }"', "0=a,1=b,"),
    ("<<E\n  a\\n\n\n  ${1}\nE", "  a\\n\n\n  1\n"),
    ("<<-E\n    a\n\n      ${1}\n    # b\n  E", "a\n\n  1\n# b\n"),
    ("<<-E\n    a\n  ${1}\n  E", "  a\n1\n"),
    ("<<E\n%{ for v in [1, 2] ~}\n  ${v}\n%{ endfor ~}\nE", "  1\n  2\n"),
    ("<<E\na\n  %{~ if true }b%{ endif }\nE", "a\nb\n"),
    ('try({}.a, [][0], "c")', "c"),
    ("[can({}.a), can(1)]", [False, True]),
    ("max([1, 3, 2]...)", 3),
    ("concat([1], [], [2])", [1, 2]),
    ("flatten([[1, [2]], 3])", [1, 2, 3]),
    ('compact(["a", "", null])', ["a"]),
    ("distinct([2, 1, 2])", [2, 1]),
    ("merge({ a = 1 }, null, { a = 2, b = 3 })", {"a": 2, "b": 3}),
    ('[lookup({ a = 1 }, "a", 2), lookup({ a = 1 }, "b", 2)]', [1, 2]),
    ("[keys({ b = 1, a = 2 }), values({ b = 1, a = 2 })]", [["a", "b"], [2, 1]]),
    ('zipmap(["a"], [1])', {"a": 1}),
    ('[element([1, 2], 3), index([1, 2], 2), length("abc"), one([4]), one([])]', [2, 1, 3, 4, None]),
    ("[slice([1, 2, 3], 1, 2), chunklist([1, 2, 3], 2), reverse([1, 2])]", [[2], [[1, 2], [3]], [2, 1]]),
    ('[coalesce("", null, "a"), coalescelist([], [1], [2])]', ["a", [1]]),
    ("[contains([1], 1), alltrue([]), anytrue([false]), alltrue([true, false])]", [True, True, False, False]),
    ("[range(2), range(3, 1), range(0, 5, 2)]", [[0, 1], [3, 2], [0, 2, 4]]),
    ("[setunion([2], [1]), setsubtract([1, 2], [1]), setintersection([1, 2], [2, 3])]", [[1, 2], [2], [2]]),
    ('setproduct(["a", "b"], [1])', [["a", 1], ["b", 1]]),
    ('sort(["b", "a"])', ["a", "b"]),
    ('format("%s-%03d-%q-%v-%%-%[1]s", "a", 7, "b", [1])', 'a-007-"b"-[1]-%-a'),
    ('formatlist("%s:%s", "p", ["a", "b"])', ["p:a", "p:b"]),
    ('join("-", split(",", "a,b"))', "a-b"),
    ('replace("a.b.c", ".", "-")', "a-b-c"),
    ('replace("x:provider/y", "/^(.*)provider/(.)/", "$2$1")', "yx:"),
    (r'[regex("\\d+", "a12"), regexall("(a)(b)", "abab")]', ["12", [["a", "b"], ["a", "b"]]]),
    (
        '[lower("A"), title("a b"), trim("xax", "x"), trimprefix("ab", "a"), trimspace(" a ")]',
        ["a", "A B", "a", "b", "a"],
    ),
    (
        '[substr("hello", -3, 2), substr("hello", 1, -1), basename("a/b"), indent(1, "a\\nb")]',
        ["ll", "ello", "b", "a\n b"],
    ),
    ('[tostring(1), tonumber("2"), tobool("true"), tostring(null)]', ["1", 2, True, None]),
    ('jsonencode({ b = [1, null], a = "x" })', '{"a":"x","b":[1,null]}'),
    ('jsondecode("{\\"a\\": [1]}").a', [1]),
    ('yamldecode("a: [b]").a', ["b"]),
    ("yamldecode(chomp(yamlencode({ a = { b = [1] } })))", {"a": {"b": [1]}}),
    ('base64decode(base64encode("é"))', "é"),
]
UNKNOWNS = 'variable "s" { type = string }\nvariable "b" { type = bool }\nvariable "l" { type = list(string) }\n'


@pytest.mark.parametrize(("expression", "expected"), KNOWN)
def test_known_expressions(value, expression, expected):
    assert json.dumps(value(expression), sort_keys=True) == json.dumps(expected, sort_keys=True)


def test_the_expected_values_are_what_the_real_program_gives(tmp_path):
    program = shutil.which("tofu") or shutil.which("terraform")
    if not program:
        pytest.skip("needs tofu or terraform on PATH")
    outputs = (f'output "x{n}" {{\n  value = {expression}\n}}\n' for n, (expression, _) in enumerate(KNOWN))
    (tmp_path / "main.tf").write_text("".join(outputs))
    options = {"cwd": tmp_path, "capture_output": True, "text": True, "env": {**os.environ, "CHECKPOINT_DISABLE": "1"}}
    applied = subprocess.run([program, "apply", "-auto-approve", "-no-color"], **options)
    assert applied.returncode == 0, applied.stderr
    real = json.loads((tmp_path / "terraform.tfstate").read_text())["outputs"]
    assert [(expression, real[f"x{n}"]["value"]) for n, (expression, _) in enumerate(KNOWN)] == KNOWN


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('"a-${var.s}"', "a-${var.s}"),
        ('try(var.s, "")', "${var.s}"),
        ('try(aws_vpc.undeclared.id, "")', Unknown("aws_vpc.undeclared.id")),
        ('format("%s/%s", var.s, "x")', "${var.s}/x"),
        ('"${lower(var.s)}-"', "${lower(var.s)}-"),
        ('replace("a.${var.s}", ".", "-")', 'a-${replace(var.s, ".", "-")}'),
        ('keys({ "tag/${var.s}" = 1 })[0]', "tag/${var.s}"),
        ("var.b && false", False),
        ("var.b || true", True),
        ("var.b && true", Unknown("var.b")),
        ('var.b ? "same" : "same"', "same"),
        ('"a-${var.s}" == ""', False),
        ('"a-${var.s}" == "a-${var.s}"', True),
        ('var.s == ""', Unknown('(var.s == "")')),
        ("length([var.s, var.l])", 2),
        ('length(concat(["a"], var.l)) > 0', True),
        ('length(distinct([var.s, "a"])) == 0', False),
        ('"a${var.unset}"', "a${var.unset}"),
        ('try("a${null}", "b")', "b"),
        ("[for x in var.l : x if false]", []),
        ('contains([var.s, "a"], "a")', True),
    ],
)
def test_partly_known_expressions(value, expression, expected):
    assert value(expression, UNKNOWNS + 'variable "unset" { default = null }') == expected


def test_a_conditional_on_an_unknown_keeps_both_results(value):
    result = value('var.b ? ["a", "b"] : ["b", "c"]', UNKNOWNS)
    assert isinstance(result, Either)
    found, rest = entries(result)
    assert [(each.value, each.only_if) for each in found] == [
        ("a", Unknown("var.b")),
        ("b", None),
        ("c", Unknown("var.b")),
    ]
    assert rest is None


def test_a_list_keeps_its_known_entries(value):
    found, rest = entries(value('distinct(compact(flatten([concat(["a"], var.l), "b"])))', UNKNOWNS))
    assert ([each.value for each in found], rest) == (["a", "b"], Unknown("var.l"))


def test_try_of_an_instance_that_may_not_exist_is_either(value):
    declarations = UNKNOWNS + 'resource "t" "r" {\n  count = var.b ? 1 : 0\n  name = "n"\n}'
    assert value('try(t.r[0].name, "")', declarations).options == ("n", "")


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("[1][3]", "no element 3"),
        ("uuid()", "uuid() is not evaluated"),
        ('try(uuid(), "")', "not evaluated"),
        ("1 / 0", "zero"),
    ],
)
def test_what_fails_is_unknown_with_its_line(value, expression, reason):
    result = value(expression)
    assert reason in result.reason
    assert result.at.line == 3


def test_a_pattern_that_could_backtrack_is_not_run(value):
    assert isinstance(value(f'regexall("(a+)+$", "{"a" * 60}b")'), Unknown)


_STRINGS = """"a"; ""; var.s; "a${S}"; "${S}b"; (B ? S : S); join("", L); try(L[0], S); lower(S); try(one(L), "a");
    "%{ if B }a%{ endif }"; lookup({ a = S }, S, "b"); format("%s", S); replace(S, "a", "b") """
_BOOLEANS = """true; false; var.b; !B; (B && B); (B || B); (S == S); (L == L); contains(L, S); (length(L) > 1);
    (length(L) > 0); can(L[1])"""
_LISTS = """[]; [S]; var.l; [S, S]; concat(L, L); (B ? L : L); [for x in L : x if B]; flatten([L, S]); compact(L);
    distinct(L); sort(L); tolist(toset(L)); keys({ for x in L : x => 1... }); coalescelist(L, L, [S])"""
_FORMS = {
    kind: [form.strip() for form in forms.split(";")]
    for kind, forms in zip("sbl", (_STRINGS, _BOOLEANS, _LISTS), strict=True)
}


def _generated(rng, kind, depth):
    form = rng.choice([form for form in _FORMS[kind] if depth or form.lower() == form])
    return "".join(_generated(rng, c.lower(), max(depth - 1, 0)) if c in "SBL" else c for c in form)


@pytest.mark.parametrize("seed", range(int(os.environ.get("CALLPATH_TEST_SEEDS", "3"))))
def test_what_is_known_without_the_variables_holds_with_them(module, seed):
    rng = random.Random(seed)
    expressions = [_generated(rng, rng.choice("sbl"), 3) for _ in range(300)]
    source = UNKNOWNS + "".join(f'output "x{n}" {{ value = {each} }}\n' for n, each in enumerate(expressions))
    partial = module(source)
    known = {n: result for n in range(len(expressions)) if is_known(result := partial.output(f"x{n}"))}
    assert len(known) > 50
    for s, b, items in [
        ("a", "true", "[]"),
        ("b", "false", '["a"]'),
        ("ab", "true", '["b", "a", "a"]'),
    ]:
        whole = module(source, s=s, b=b, l=items)
        for n, result in known.items():
            assert whole.output(f"x{n}") == result or not is_known(whole.output(f"x{n}")), expressions[n]
