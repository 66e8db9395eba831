"""Functions to and from JSON, YAML and Base64."""

import base64
import json

from analyzer.documents import parse_documents, parse_json
from analyzer.errors import CallpathError
from analyzer.partial import PLACEHOLDER, Encoded, Unknown, Value, encoded, from_document, is_known, placed_like
from analyzer.terraform.functions.registry import Site, UndecidedError, function
from analyzer.terraform.values import EvaluationError, Lazy

_scalar_json = json.JSONEncoder(ensure_ascii=False).encode


def json_text(site: Site, value: Value) -> str:
    """An unknown that need not be a string is a placeholder without quotes."""
    if isinstance(value, dict):
        if id(value) not in site.run.json_texts:
            pairs = (f"{json_text(site, key)}:{json_text(site, value[key])}" for key in sorted(value))
            text = "{" + ",".join(pairs) + "}"
            site.run.allow(len(text), site.at)
            site.run.json_texts[id(value)] = text, value
        return site.run.json_texts[id(value)][0]
    if isinstance(value, list):
        return "[" + ",".join(json_text(site, item) for item in value) + "]"
    if isinstance(value, Unknown | Lazy):
        return site.run.string(value if isinstance(value, Unknown) else Unknown(value.address, site.at))
    return _scalar_json(site.run.string(value) if isinstance(value, str) else value)


@function("jsonencode", needs="nothing")
def _jsonencode(site: Site, value: Value) -> str:
    return encoded(json_text(site, value), value)


@function("yamlencode", needs="nothing")
def _yamlencode(site: Site, value: Value) -> str:
    """Block style at the top, so that the text can be spliced into other YAML."""
    if value and isinstance(value, dict):
        lines = [f"{json_text(site, key)}: {json_text(site, value[key])}" for key in sorted(value)]
    elif value and isinstance(value, list):
        lines = [f"- {json_text(site, item)}" for item in value]
    else:
        lines = [json_text(site, value)]
    return encoded("\n".join(lines) + "\n", value)


@function("jsondecode", needs="shape")
def _jsondecode(site: Site, text: Value) -> Value:
    return _decode(site, text, strict=True)


@function("yamldecode", needs="shape")
def _yamldecode(site: Site, text: Value) -> Value:
    return _decode(site, text, strict=False)


def _decode(site: Site, text: Value, strict: bool) -> Value:
    if isinstance(text, Encoded):
        return text.value
    if PLACEHOLDER.fullmatch(site.run.string(text).strip()):
        raise UndecidedError
    text = placed_like(text, text, site.at)
    at = text.at
    try:
        documents = [parse_json(text, at.file, at.line)] if strict else parse_documents(text, at.file, at.line)
    except CallpathError as error:
        raise EvaluationError(error.message) if is_known(text) else UndecidedError from None
    (document,) = documents or [None]
    return from_document(document, at.file, text)


@function("base64encode", needs="all")
def _base64encode(site: Site, text: Value) -> str:
    return base64.b64encode(site.run.string(text).encode()).decode()


@function("base64decode", needs="all")
def _base64decode(site: Site, text: Value) -> str:
    return base64.b64decode(site.run.string(text), validate=True).decode()
