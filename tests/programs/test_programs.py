import re
from pathlib import Path

import pytest

from tests.programs.archive import programs, write
from tests.programs.wants import differences


def _cases():
    for archive in sorted(Path(__file__).parent.glob("*.txtar")):
        for name, files in programs(archive.read_text()).items():
            limits = re.findall(r"^// Limit: (.*)", files["main.go"], re.MULTILINE)
            marks = [pytest.mark.xfail(reason=reason, strict=True) for reason in limits]
            yield pytest.param(files, id=f"{archive.stem}/{name}", marks=marks)


@pytest.fixture
def compare(callpath, tmp_path):
    def run(files):
        write(files, tmp_path)
        result = callpath("manifest", tmp_path, "--main", ".")
        assert result.status == 0, result.err
        return differences(files, result.json)

    return run


@pytest.mark.parametrize("files", list(_cases()))
def test_program(files, compare):
    if faults := compare(files):
        pytest.fail("\n".join(faults), pytrace=False)


@pytest.mark.parametrize("files", [case for case in _cases() if "effect:" in case.values[0]["main.go"]])
def test_effects_hold_when_every_function_is_shortened(files, compare, monkeypatch):
    monkeypatch.setattr("analyzer.denial.step._LONG_FUNCTION", 0)
    assert compare(files) == []


def test_effects_in_a_long_function(compare):
    site = "if _, err := client.{0}(ctx, nil); err != nil {{ {1} }} // want action:ec2:{0} effect:{2}\n".format
    steps = [
        site("DescribeTags", "return err", "crash"),
        site("DescribeHosts", "log.Print(err)", "tolerated"),
        site("DescribeSubnets", "return nil", "tolerated"),
    ]
    program = f"""-- long.go --
func run() error {{
    _, late := client.DescribeVpcs(ctx, nil) // want action:ec2:DescribeVpcs effect:crash
    out, _ := client.DescribeImages(ctx, nil) // want action:ec2:DescribeImages effect:crash
    {"".join(steps * 40)}
    log.Print(out.Images)
    return late
}}
func main() {{ if run() != nil {{ os.Exit(1) }} }}
"""
    assert compare(programs(program)["long"]) == []


PROBE = """-- probe.go --
var on = flag.Bool("on", false, "") {0}
func main() {{
	if *on {{
		client.DescribeVpcs(ctx, nil) {1}
	}}
	client.DescribeTags(ctx, nil) // want action:ec2:DescribeTags
}}
"""
VPCS = "main.go:5: ec2:DescribeVpcs from startup"
RIGHT = "// want action:ec2:DescribeVpcs gate:--on"


@pytest.mark.parametrize(
    ("at_flag", "at_call", "faults"),
    [
        ("", RIGHT, []),
        ("", "", [f"{VPCS}: surplus"]),
        ("// want action:s3:GetObject", RIGHT, ["main.go:2: s3:GetObject from startup: missing"]),
        ("// want gap:parse-error", RIGHT, ["main.go:2: gap parse-error: missing"]),
        ("// want setting:--off", RIGHT, ["main.go:2: --off: missing"]),
        ("// want setting:--on default:True", RIGHT, ["main.go:2: --on: default is False, not True"]),
        ("", f"{RIGHT} root:Other", ["main.go:5: ec2:DescribeVpcs from Other: missing", f"{VPCS}: surplus"]),
        ("", "// want action:ec2:DescribeVpcs", [f"{VPCS}: gate is --on, not always"]),
        ("", "// want action:ec2:DescribeVpcs covers:'--on & --more'", []),
        ("", "// want action:ec2:DescribeVpcs covers:'--on | --more'", [f"{VPCS}: covers is --on, not --on | --more"]),
        ("", f"{RIGHT} effect:crash", [f"{VPCS}: effect is tolerated, not crash"]),
        ("", f"{RIGHT} interval:60", [f"{VPCS}: interval is None, not 60"]),
    ],
)
def test_the_harness_fails_on_missing_surplus_and_wrong_results(compare, at_flag, at_call, faults):
    assert compare(programs(PROBE.format(at_flag, at_call))["probe"]) == faults


def test_the_harness_refuses_a_misspelt_key(compare):
    with pytest.raises(AssertionError, match="unknown key"):
        compare(programs(PROBE.format("", f"{RIGHT} efect:crash"))["probe"])
