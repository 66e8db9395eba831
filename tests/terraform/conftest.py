import pytest

from analyzer.terraform.module import load_module


@pytest.fixture
def module(tmp_path):
    """`module(source, {"other.tf": ...}, name="value")` loads a module of those files, with those variables."""

    def load(source, files=None, **variables):
        for name, text in {"main.tf": source, **(files or {})}.items():
            path = tmp_path / "root" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return load_module(tmp_path / "root", variables)

    return load


@pytest.fixture
def value(module):
    """`value(expression, declarations)`; a string comes back with its unknowns spelled `${name}`."""

    def evaluate(expression, declarations="", files=None, **variables):
        root = module(f'{declarations}\noutput "x" {{\n  value = {expression}\n}}\n', files, **variables)
        result = root.output("x")
        return root.run.placeholders.show(result) if isinstance(result, str) else result

    return evaluate
