"""Time and memory on generated Go programs of two sizes, the second ten times the first.

    python benchmarks/scaling.py [SHAPE...]
    python benchmarks/scaling.py --print SHAPE SIZE     # one program, to profile

Start-up, measured on an empty program, is subtracted from both before they are compared.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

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


SHAPES: dict[str, tuple[int, Callable[[int], str]]] = {
    "chain": (400, lambda size: ladder(size, lambda n: f"return f{n + 1}(x)")),
    "diamonds": (200, diamonds),
    "recursion": (600, recursion),
    "implementations": (600, implementations),
    "flags": (240, lambda size: flags(size, "*a{0}")),
    "alternatives": (100, lambda size: flags(size, "*a{0} || *b{0}")),
    "wide": (200, wide),
    "sites": (200, lambda size: sites(size, "return err")),
    "tolerant sites": (200, lambda size: sites(size, "println(err)")),
}


def measure(code: str) -> tuple[float, float]:
    """The CPU seconds and peak MiB of one analysis: the best of three."""
    runs = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as directory:
            Path(directory, "go.mod").write_text("module example.com/scaling\n")
            Path(directory, "main.go").write_text(HEAD + code)
            command = [sys.executable, "-m", "analyzer", "manifest", directory, "--cache-dir", f"{directory}/cache"]
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            if status:
                sys.exit(f"callpath failed with status {status}")
            runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(runs)


def main() -> None:
    if sys.argv[1:2] == ["--print"]:
        print(HEAD + SHAPES[sys.argv[2]][1](int(sys.argv[3])))
        return
    base = measure(ladder(0, str))
    print("| Shape | Sizes | Seconds | MiB | Time grows | Memory grows |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or SHAPES:
        size, generate = SHAPES[name]
        small, large = measure(generate(size)), measure(generate(10 * size))
        growth = [
            (big - floor) / max(little - floor, 0.01) for floor, little, big in zip(base, small, large, strict=True)
        ]
        figures = (
            f"{small[0]:.2f}, {large[0]:.2f} | {small[1]:.0f}, {large[1]:.0f} | {growth[0]:.1f}x | {growth[1]:.1f}x"
        )
        print(f"| {name} | {size}, {10 * size} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
