"""What the manifest records of the program's Helm chart."""

from msgspec import Struct


class Chart(Struct, frozen=True, omit_defaults=True):
    path: str
