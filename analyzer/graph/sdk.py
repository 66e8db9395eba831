"""Recognise the AWS SDKs for Go, v1 and v2, wherever they are copied. Their source is never read."""

from __future__ import annotations

import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import msgspec

from analyzer.aws.operations import actions_of, waiter_operation

_SDK = re.compile(r"(?:^|/)(?:aws-sdk-go(-v2)?|smithy-go)(?:/(.*))?$")
_SERVICE = re.compile(r"service/(\w+)(/\1iface)?")
_V1_SUFFIX = re.compile(r"(Pages|Request)?(WithContext)?$")
_NOT_OPERATIONS = re.compile(r"Options|AddDebugHandlers|MaxRetries|RetryRules|ShouldRetry|Run|String")


class Service(NamedTuple):
    package: str
    version: int


class Operation(NamedTuple):
    service: Service
    name: str

    @property
    def actions(self) -> tuple[str, ...] | None:
        """None when the operation is unknown."""
        return actions_of(self.service.package, self.name)


@cache
def is_sdk(import_path: str) -> bool:
    return _SDK.search(import_path) is not None


@cache
def service_of(import_path: str) -> Service | None:
    sdk = _SDK.search(import_path)
    service = _SERVICE.fullmatch(sdk[2] or "") if sdk else None
    return Service(service[1], 2 if sdk[1] else 1) if sdk and service else None


@cache
def is_client(import_path: str, type_name: str) -> bool:
    service = service_of(import_path)
    if service is None or not type_name:
        return False
    return type_name.endswith(("Client", "API")) or (service.version == 1 and type_name.lower() == service.package)


def is_other_service(first: str, second: str) -> bool:
    services = service_of(first), service_of(second)
    return all(services) and services[0] != services[1]


@cache
def grants_access(import_path: str, type_name: str) -> bool:
    """Whether whoever holds a value of this type can call AWS."""
    return is_client(import_path, type_name) or (
        is_sdk(import_path) and type_name.startswith(("Config", "Session", "Credentials"))
    )


def result_type(import_path: str, function: str) -> str:
    """The type name of a result that `grants_access`, else the empty string."""
    if service_of(import_path):
        return "Client" if function in ("New", "NewFromConfig", "NewPresignClient") else ""
    if import_path.endswith("/session") and function in ("New", "NewSession", "NewSessionWithOptions", "Must", "Copy"):
        return "Session"
    return "Config" if function in ("LoadDefaultConfig", "NewConfig", "Copy") else ""


@cache
def client_operation(service: Service, method: str) -> Operation | None:
    """The operation behind a client's method, known or not; None for a method that sends nothing."""
    if _NOT_OPERATIONS.fullmatch(method):
        return None
    names = [method, method.removeprefix("Presign"), _V1_SUFFIX.sub("", method, count=1)]
    names.append(method.removesuffix("WithContext"))
    if waiter := re.fullmatch(r"WaitUntil(\w+?)(WithContext)?", method):
        names.append(waiter_operation(service.package, waiter[1]) or method)
    known = (operation for name in names if (operation := Operation(service, name)).actions is not None)
    return next(known, Operation(service, names[2] if service.version == 1 else method))


def constructed_operation(service: Service, function: str) -> Operation | None:
    """The operation that a v2 paginator or waiter sends."""
    found = re.fullmatch(r"New(\w+)(Paginator|Waiter)", function)
    if found is None:
        return None
    name = found[1] if found[2] == "Paginator" else waiter_operation(service.package, found[1])
    return Operation(service, name or function)


@cache
def helper_operations(import_path: str, function: str) -> list[Operation]:
    sdk = _SDK.search(import_path)
    for packages, functions in _helpers().items() if sdk else ():
        if sdk and re.fullmatch(packages, sdk[2] or ""):
            for pattern, (package, *names) in functions.items():
                if re.fullmatch(pattern, function):
                    return [Operation(Service(package, 2 if sdk[1] else 1), name) for name in names]
    return []


@cache
def _helpers() -> dict[str, dict[str, list[str]]]:
    text = files(__package__).joinpath("sdk.yaml").read_bytes()
    return msgspec.yaml.decode(text, type=dict[str, dict[str, list[str]]])
