"""Finds the first place at which two replies differ, and shows it."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

# These differ between any two stores: the time of the import, and the cursor of the next page.
ALWAYS_IGNORED = ("recordedAt", "next")
ABSENT = "(absent)"
WIDTH = 700


def without(value: Any, keys: Collection[str]) -> Any:
    """Drops members at any depth. A key `Type.member` is dropped only from objects whose `type` is that."""
    if isinstance(value, dict):
        kept = (key for key in value if key not in keys and f"{value.get('type')}.{key}" not in keys)
        return {key: without(value[key], keys) for key in kept}
    return [without(item, keys) for item in value] if isinstance(value, list) else value


def in_any_order(value: Any) -> Any:
    """Sorts each list of objects by time and content, and drops the seqs of the events that rules logged."""
    if isinstance(value, dict):
        is_derived = value.get("source") == "poolbook"
        return {key: in_any_order(member) for key, member in value.items() if not (is_derived and key == "seq")}
    if not isinstance(value, list):
        return value
    items = [in_any_order(item) for item in value]
    if not all(isinstance(item, dict) for item in items):
        return items
    return sorted(items, key=lambda item: (str(item.get("time", item.get("openedAt"))), json.dumps(item)))


def brief(value: Any) -> str:
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return text if len(text) <= WIDTH else text[:WIDTH] + "…"


@dataclass(frozen=True)
class Difference:
    path: str
    old: Any
    new: Any
    items: tuple[Any, Any] | None = None  # The outermost list items that hold the two values.

    def __str__(self) -> str:
        lines = [f"at {self.path or 'the top'}", f"  old: {brief(self.old)}", f"  new: {brief(self.new)}"]
        if self.items and self.items != (self.old, self.new):
            lines += [f"  in the old item: {brief(self.items[0])}", f"  in the new item: {brief(self.items[1])}"]
        return "\n".join(lines)


def first_difference(old: Any, new: Any, path: str = "", items: tuple[Any, Any] | None = None) -> Difference | None:
    if old == new:
        return None
    if isinstance(old, dict) and isinstance(new, dict):
        key = next(key for key in {**old, **new} if old.get(key, ABSENT) != new.get(key, ABSENT))
        return first_difference(old.get(key, ABSENT), new.get(key, ABSENT), f"{path}.{key}", items)
    if isinstance(old, list) and isinstance(new, list):
        pairs = enumerate(zip([*old, ABSENT], [*new, ABSENT]))
        index, pair = next((index, pair) for index, pair in pairs if pair[0] != pair[1])
        lengths = "" if len(old) == len(new) else f" of {len(old)} old and {len(new)} new"
        return first_difference(*pair, f"{path}[{index}{lengths}]", items or pair)
    return Difference(path, old, new, items)
