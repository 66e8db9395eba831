"""The manifest's JSON Schema, which follows from the model."""

import msgspec

from analyzer.manifest.model import SCHEMA_VERSION, Manifest
from analyzer.manifest.store import dump_json


def dump_schema() -> bytes:
    schema = msgspec.json.schema(Manifest)
    schema["$defs"]["Manifest"]["properties"]["schema_version"] = {"const": SCHEMA_VERSION}
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "callpath permission manifest"}
    return dump_json(header | schema)
