"""Changes to a world that can be taken back."""

from collections import defaultdict
from typing import Any

from engine3d.scene.record import Record


class Overrides:
    """Values laid over the fields of records. A field that a callback has set since is its own again."""

    def __init__(self) -> None:
        self._own_and_laid: defaultdict[str, dict[Record, tuple[Any, Any]]] = defaultdict(dict)

    def lay(self, record: Record, field: str, value: object) -> None:
        """Override a field."""
        own = self._own(record, field)
        setattr(record, field, value)
        self._own_and_laid[field][record] = own, getattr(record, field)

    def lift(self, *fields: str) -> None:
        """Give some fields their own values back, in every record."""
        for field in fields:
            for record in self._own_and_laid[field]:
                setattr(record, field, self._own(record, field))
            del self._own_and_laid[field]

    def lift_all(self) -> None:
        """Give all fields their own values back."""
        self.lift(*self._own_and_laid)

    def _own(self, record: Record, field: str) -> Any:
        value = getattr(record, field)
        own, laid = self._own_and_laid[field].get(record, (value, value))
        return own if value is laid else value
