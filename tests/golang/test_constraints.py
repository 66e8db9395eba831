import pytest

from analyzer.golang.constraints import header_is_built, name_is_built


@pytest.mark.parametrize("name", ["a.go", "windows.go", "a_linux.go", "a_linux_amd64.go", "a_unix.go", "a_js_b.go"])
def test_built_names(name):
    assert name_is_built(f"pkg/{name}")


@pytest.mark.parametrize("name", ["a_test.go", "_a.go", ".a.go", "a_windows.go", "a_arm64.go", "a_js_amd64.go", "a.c"])
def test_names_left_out(name):
    assert not name_is_built(f"pkg/{name}")


@pytest.mark.parametrize(
    ("header", "built"),
    [
        ("", True),
        ("//go:build ignore", False),
        ("//go:build aws", True),
        ("//go:build !aws", False),
        ("//go:build windows || linux && !arm64", True),
        ("//go:build (windows || linux) && arm64", False),
        ("//go:build !(darwin || windows) && go1.21\r", True),
        ("// +build darwin,amd64 linux,amd64", True),
        ("// +build linux\n// +build arm", False),
        ("//go:build linux\n// +build windows", True),
        ("/*\n//go:build ignore\n*/", True),
        ("/* licence */\n\n//go:build ignore", False),
        ("package p\n//go:build ignore", True),
    ],
)
def test_headers(header, built):
    assert header_is_built(f"{header}\n\npackage p\n".encode(), ["aws"]) == built
