"""Functions on lists, sets and maps."""

import itertools
import math

from analyzer.partial import PLACEHOLDER, Either, Entry, Some, Unknown, Value, is_known, placed_map
from analyzer.terraform.functions.registry import Site, UndecidedError, as_list, as_map, function
from analyzer.terraform.values import EvaluationError, Lazy, Positive, Set, iterate, make_set, to_number

_MAX_RANGE = 1024


@function("length", needs="nothing")
def _length(site: Site, value: Value) -> Value:
    if isinstance(value, Either):
        return site.run.either(value.condition, *(_length(site, option) for option in value.options))
    if isinstance(value, str):
        is_unsure, is_filled = not is_known(value), bool(PLACEHOLDER.sub("", value))
    elif isinstance(value, Unknown | Lazy):
        is_unsure, is_filled = True, any(not entry.only_if for entry in iterate(value)[0])
    else:
        is_unsure, is_filled = isinstance(value, Set | dict) and _is_unsettled(list(value)), True
    if not is_unsure:
        return len(value)
    unknown = site.run.derived(site.at, "length({})", value)
    return Positive(unknown.name, site.at).caused_by(unknown) if is_filled else unknown


def _is_unsettled(members: list[Value]) -> bool:
    """Whether unknown members could turn out to be equal, or to sort another way."""
    return len(members) > 1 and not is_known(members)


def _in_order_of(site: Site, members: list[Value], items: list[Value]) -> Value:
    """The items, at unknown indexes if the members that order them are not settled."""
    sources = [site.run.derived(site.at, "{}", *members[:1])] if _is_unsettled(members) else []
    return site.run.collection(iterate(items)[0], None, sources)


@function("concat", needs="nothing")
def _concat(site: Site, *lists: Value) -> Value:
    parts = [iterate(each) for each in lists]
    rest = next((rest for _, rest in parts if rest), None)
    return site.run.collection([entry for found, _ in parts for entry in found], rest, lists)


@function("flatten", needs="nothing")
def _flatten(site: Site, nested: Value) -> Value:
    found: list[Entry] = []
    source, rest = iterate(nested)
    sources = [nested]
    for entry in source:
        if isinstance(entry.value, list | Some):
            sources.append(_flatten(site, entry.value))
        elif isinstance(choice := entry.value, Either):
            sources.append(site.run.either(choice.condition, *(_flatten(site, [each]) for each in choice.options)))
        else:
            sources.append(entry.value if isinstance(entry.value, Unknown) else [entry.value])
        inner, inner_rest = iterate(sources[-1])
        found += (each._replace(only_if=each.only_if or entry.only_if) for each in inner)
        rest = rest or inner_rest
    return site.run.collection(found, rest, sources)


@function("compact", needs="nothing")
def _compact(site: Site, items: Value) -> Value:
    """An unknown string is taken to be there: if it is empty, it matches nothing."""
    found, rest = iterate(items)
    kept = []
    for entry in found:
        if isinstance(entry.value, Either):
            choice = entry.value
            options = [option for option in choice.options if option not in ("", None)]
            kept += [Entry(entry.key, option, choice.condition) for option in options]
        elif entry.value not in ("", None):
            kept.append(entry)
    return site.run.collection(kept, rest, [items])


@function("distinct", needs="nothing")
def _distinct(site: Site, items: Value) -> Value:
    found, rest = iterate(items)
    result = site.run.collection(list({repr(entry[1:]): entry for entry in found}.values()), rest, [items])
    return _in_order_of(site, result, result) if isinstance(result, list) else result


@function("toset", needs="nothing")
def _toset(site: Site, items: Value) -> Value:
    if items is None or isinstance(items, list):
        return items if items is None else make_set(items)
    found, rest = iterate(items)
    result = site.run.collection([entry._replace(key=entry.value) for entry in found], rest)
    return make_set(result) if isinstance(result, list) else result


@function("tolist", needs="nothing")
def _tolist(site: Site, items: Value) -> Value:
    if items is None or isinstance(items, Unknown):
        return items
    return _in_order_of(site, items if isinstance(items, Set) else [], list(as_list(items)))


@function("tomap", "sensitive", "nonsensitive", needs="nothing")
def _same(site: Site, value: Value) -> Value:
    return value


@function("sort", needs="shape")
def _sort(site: Site, items: Value) -> Value:
    return _in_order_of(site, items, sorted(map(site.run.string, as_list(items))))


@function("merge", needs="shape")
def _merge(site: Site, *maps: Value) -> Value:
    return placed_map({key: value for each in maps if each is not None for key, value in as_map(each).items()}, site.at)


@function("lookup", needs="nothing")
def _lookup(site: Site, mapping: Value, key: Value, *default: Value) -> Value:
    name = site.run.string(key)
    if isinstance(mapping, Lazy) and is_known(name):
        return mapping.attribute(name, site.at)
    if isinstance(mapping, Unknown | Lazy):
        raise UndecidedError
    if name in as_map(mapping):
        return mapping[name]
    if mapping and not (is_known(name) and is_known(list(mapping))):
        raise UndecidedError
    return default[0]


@function("keys", needs="shape")
def _keys(site: Site, mapping: Value) -> Value:
    return _in_order_of(site, list(mapping), sorted(as_map(mapping)))


@function("values", needs="shape")
def _values(site: Site, mapping: Value) -> Value:
    return _in_order_of(site, list(mapping), [mapping[key] for key in sorted(as_map(mapping))])


@function("zipmap", needs="shape")
def _zipmap(site: Site, keys: Value, values: Value) -> Value:
    return dict(zip(map(site.run.string, as_list(keys)), as_list(values), strict=True))


@function("element", needs="shape")
def _element(site: Site, items: Value, index: Value) -> Value:
    return as_list(items)[_integer(index) % len(items)]


@function("slice", needs="shape")
def _slice(site: Site, items: Value, start: Value, end: Value) -> Value:
    if not 0 <= _integer(start) <= _integer(end) <= len(items):
        raise EvaluationError("the slice is out of range")
    return as_list(items)[_integer(start) : _integer(end)]


@function("chunklist", needs="shape")
def _chunklist(site: Site, items: Value, size: Value) -> Value:
    step = _integer(size) or len(items) or 1
    return [as_list(items)[start : start + step] for start in range(0, len(items), step)]


@function("reverse", needs="shape")
def _reverse(site: Site, items: Value) -> Value:
    return as_list(items)[::-1]


@function("one", needs="nothing")
def _one(site: Site, items: Value) -> Value:
    found, rest = iterate(items)
    if rest or (len(found) > 1 and isinstance(items, Unknown)):
        raise UndecidedError
    if not found:
        return None
    (entry,) = found
    return site.run.either(entry.only_if, entry.value, None) if entry.only_if else entry.value


@function("coalesce", needs="nothing")
def _coalesce(site: Site, *options: Value) -> Value:
    """An unknown string is taken not to be empty, so that it keeps its name."""
    present = [option for option in options if option not in ("", None)]
    if len(present) > 1 and isinstance(present[0], Unknown):
        raise UndecidedError
    return present[0]


@function("coalescelist", needs="nothing")
def _coalescelist(site: Site, *options: Value) -> Value:
    present = [option for option in options if option not in ([], None)]
    if len(present) > 1 and isinstance(present[0], Unknown):
        raise UndecidedError
    return present[0]


@function("contains", needs="shape")
def _contains(site: Site, items: Value, wanted: Value) -> bool:
    results = {site.run.equal(item, wanted) for item in as_list(items)}
    if True not in results and None in results:
        raise UndecidedError
    return True in results


@function("index", needs="all")
def _index(site: Site, items: Value, wanted: Value) -> int:
    return as_list(items).index(wanted)


@function("alltrue", needs="shape")
def _alltrue(site: Site, items: Value) -> bool:
    return not _any_is(site, items, False)


@function("anytrue", needs="shape")
def _anytrue(site: Site, items: Value) -> bool:
    return _any_is(site, items, True)


def _any_is(site: Site, items: Value, wanted: bool) -> bool:
    results = [item is not None and site.run.boolean(item) for item in as_list(items)]
    if wanted not in results and not is_known(results):
        raise UndecidedError
    return wanted in results


@function("range", needs="all")
def _range(site: Site, *bounds: Value) -> Value:
    numbers = [_integer(bound) for bound in bounds]
    start, limit, *step = numbers if len(numbers) > 1 else (0, *numbers)
    result = range(start, limit, *(step or [1 if limit >= start else -1]))
    if len(result) > _MAX_RANGE:
        raise EvaluationError(f"range() gives more than {_MAX_RANGE} values")
    return list(result)


@function("setunion", needs="nothing")
def _setunion(site: Site, *sets: Value) -> Value:
    return _toset(site, _concat(site, *sets))


@function("setsubtract", needs="all")
def _setsubtract(site: Site, items: Value, removed: Value) -> Value:
    excluded = set(map(repr, as_list(removed)))
    return make_set(item for item in as_list(items) if repr(item) not in excluded)


@function("setintersection", needs="all")
def _setintersection(site: Site, first: Value, *others: Value) -> Value:
    common = set(map(repr, as_list(first))).intersection(*(map(repr, as_list(other)) for other in others))
    return make_set(item for item in first if repr(item) in common)


@function("setproduct", needs="shape")
def _setproduct(site: Site, *sets: Value) -> Value:
    site.run.spend(math.prod(len(as_list(each)) for each in sets) * len(sets), site.at)
    return [list(combination) for combination in itertools.product(*sets)]


def _integer(value: Value) -> int:
    if not is_known(value) or not isinstance(number := to_number(value), int):
        raise UndecidedError
    return number
