"""The partition, region and account that a deployment runs in."""

import re
from collections.abc import Iterable

from msgspec import Struct

from analyzer.aws.resources import COMMERCIAL, partition_of, resource_facts
from analyzer.iam.policy import ACCOUNT, DNS_SUFFIX, PARTITION, REGION, Statement, Text, Unknown, show

REGION_NAME = r"[a-z]{2,4}(?:-[a-z]+)+-\d+"
ACCOUNT_ID = r"\d{12}"
_ARN = re.compile(rf"arn:(?:(aws[a-z-]*)|[^:]*):[^:]*:(?:({REGION_NAME})|[^:]*):(?:({ACCOUNT_ID})|[^:]*):")


class Place(Struct, frozen=True):
    """Each part is None when it is not known."""

    partition: str | None = None
    region: str | None = None
    account: str | None = None

    @classmethod
    def of(cls, region: str | None, account: str | None) -> "Place":
        return cls(partition_of(region) if region else None, region, account)

    @property
    def values(self) -> dict[str, Text]:
        """The known parts, by the name of their unknown."""
        suffix = resource_facts().dns_suffixes.get(self.partition or COMMERCIAL)
        parts = {PARTITION: self.partition, REGION: self.region, ACCOUNT: self.account, DNS_SUFFIX: suffix}
        return {name: (value,) for name, value in parts.items() if value}

    def text(self, name: str) -> Text:
        return self.values.get(name, (Unknown(name),))

    def guessed_from(self, statements: Iterable[Statement]) -> "Place":
        """With each missing part taken from the grants, if they spell just one."""
        partitions, regions, accounts = set(), set(), set()
        for statement in statements:
            if statement.effect != "Allow":
                continue
            for resource in statement.resources.items:
                if arn := _ARN.match(show(piece if isinstance(piece, str) else "*" for piece in resource)):
                    partitions.add(arn[1])
                    regions.add(arn[2])
                    accounts.add(arn[3])
            for condition in statement.conditions:
                if show(condition.key).lower() == "aws:requestedregion" and "Not" not in show(condition.operator):
                    regions.update(
                        each for each in map(show, condition.values.items) if re.fullmatch(REGION_NAME, each)
                    )
        return Place(
            self.partition or _sole(partitions), self.region or _sole(regions), self.account or _sole(accounts)
        )


def _sole(values: set[str | None]) -> str | None:
    values = values - {None}
    return values.pop() if len(values) == 1 else None
