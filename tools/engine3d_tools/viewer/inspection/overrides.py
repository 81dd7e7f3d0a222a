"""Changes to a world that can be taken back."""

from typing import Any

from engine3d.scene.record import Record


class Overrides:
    """Values laid over the fields of records. A field that a callback has set since is its own again."""

    def __init__(self) -> None:
        self._own_and_laid: dict[tuple[Record, str], tuple[Any, Any]] = {}

    def own(self, record: Record, field: str) -> Any:
        """Return a field's value without the override."""
        value = getattr(record, field)
        own, laid = self._own_and_laid.get((record, field), (value, value))
        return own if value is laid else value

    def lay(self, record: Record, field: str, value: object) -> None:
        """Override a field."""
        own = self.own(record, field)
        setattr(record, field, value)
        self._own_and_laid[record, field] = own, getattr(record, field)

    def lift(self, record: Record, field: str) -> None:
        """Give a field its own value back."""
        if (record, field) in self._own_and_laid:
            setattr(record, field, self.own(record, field))
            del self._own_and_laid[record, field]

    def lift_all(self) -> None:
        """Give all fields their own values back."""
        for record, field in reversed([*self._own_and_laid]):
            self.lift(record, field)
