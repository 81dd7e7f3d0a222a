"""The objects of a glTF tree, checked as they are read. A complaint names the place, such as `nodes[3].scale`."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from engine3d import checks
from engine3d_formats.gltf.container import Json
from engine3d_formats.report import Report

T = TypeVar("T")
_REQUIRED: Any = object()
# None of these changes what is shown, but for extensions, which are reported by name from the file's own list.
_OF_NO_EFFECT = {"name", "min", "max", "target", "mimeType", "type", "minFilter", "extensions", "extras"}


class Item:
    """One JSON object. It remembers which fields have been read, so that all others can be reported as skipped."""

    def __init__(self, fields: Json, place: str = "", root: "Item | None" = None, holder: "Item | None" = None) -> None:
        self._fields, self.place, self.root = fields, place, root or self
        self.holder = holder
        """The item of which this is a `child`."""
        self._child: dict[str, Item] = {}
        self._children: dict[str, list[Item]] = {}
        self._unread: dict[Item, dict[str, None]] = {}  # kept by the root, for each item that has been opened

    def __contains__(self, key: str) -> bool:
        return self._fields.get(key) is not None

    def get(self, key: str, check: Callable[[Any], T], default: Any = _REQUIRED) -> T:
        """Return a field as `check` gives it back. It must be there unless there is a default."""
        if self not in self.root._unread:
            self.root._unread[self] = dict.fromkeys(self._fields)
        self.root._unread[self].pop(key, None)
        if key not in self and default is not _REQUIRED:
            return cast(T, default)
        try:
            if key not in self:
                raise ValueError("is missing")
            return check(self._fields[key])
        except (TypeError, ValueError) as error:
            raise ValueError(f"{self._place_of(key)} {error}") from None

    def pass_over(self, *keys: str) -> None:
        """Keep fields out of the report, since something else has taken their place."""
        for key in keys:
            self.get(key, bool, False)

    def number(self, key: str, default: float = _REQUIRED) -> float:
        """Return a finite number."""
        return self.get(key, checks.number, default)

    def numbers(self, key: str, *default: float) -> tuple[float, ...]:
        """Return a list of as many numbers as the default has."""
        return self.get(key, lambda value: checks.numbers_of(value, len(default)), default)

    def child(self, key: str) -> "Item":
        """Return the object in a field, or an empty one."""
        if key not in self._child:
            self._child[key] = Item(self.get(key, _object, {}), self._place_of(key), self.root, self)
        return self._child[key]

    def extension(self, name: str) -> "Item":
        """Return this item's part of an extension, or an empty one."""
        return self.child("extensions").child(name)

    def children(self, key: str) -> list["Item"]:
        """Return the objects in a field's list."""
        if key not in self._children:
            each = enumerate(self.get(key, list_of(_object), []))
            self._children[key] = [Item(fields, f"{self._place_of(key)}[{at}]", self.root) for at, fields in each]
        return self._children[key]

    def link(self, key: str, kind: str, owner: "Item | None" = None) -> "Item":
        """Return the item whose index a field holds, from the list `kind` of the root or of `owner`."""
        return self.get(key, (owner or self.root).lookup(kind))

    def lookup(self, kind: str) -> Callable[[Any], "Item"]:
        """Return a check that turns an index into the item of this one's list `kind`."""
        items = self.children(kind)

        def check(value: Any) -> Item:
            if checks.number(value) % 1 or not 0 <= value < len(items):
                raise ValueError(f"is wrong: {kind}[{value}] does not exist")
            return items[int(value)]

        return check

    @property
    def name(self) -> str:
        """The item's name, without the half characters that JSON can spell. Asking does not open the item."""
        return str(self._fields["name"] if "name" in self else "").encode(errors="replace").decode()

    def report_unread(self, report: Report) -> None:
        """Count the fields that have not been read, of all the items under this root that were opened."""
        for item, keys in self._unread.items():
            if item is not self and not item.place.endswith("extensions"):
                for key in keys:
                    report.count("skipped", key[:60], key not in _OF_NO_EFFECT and item._fields[key] not in ({}, []))

    def _place_of(self, key: str) -> str:
        return f"{self.place}.{key}".lstrip(".")


def whole(value: Any) -> int:
    """A count or an offset. JSON has no whole numbers of its own, so 3.0 is one too."""
    if checks.not_negative(value) % 1:
        raise ValueError(f"must be a whole number, not {value!r}")
    return int(value)


def among(meanings: dict[Any, T]) -> Callable[[Any], T]:
    """Return a check that turns one of a few codes into its meaning."""

    def check(value: Any) -> T:
        if not isinstance(value, str | float | int) or value not in meanings:
            raise ValueError(f"must be one of {', '.join(map(str, meanings))}, not {value!r}")
        return meanings[value]

    return check


def list_of(check: Callable[[Any], T]) -> Callable[[Any], list[T]]:
    """Return a check for a list whose items each pass `check`."""
    return lambda value: list(map(check, checks.instance_of(list)(value)))


def _object(value: Any) -> Json:
    if not isinstance(value, dict):
        raise ValueError(f"must be a JSON object, not {value!r}")
    return value
