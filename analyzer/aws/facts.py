"""The YAML files of facts that lie beside this module."""

from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")


def load_facts(name: str, shape: type[T]) -> T:
    return msgspec.yaml.decode(Path(__file__).with_name(f"{name}.yaml").read_bytes(), type=shape)
