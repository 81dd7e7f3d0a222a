"""Which of a file's clips `load` was asked to play."""

from collections.abc import Sequence
from numbers import Integral

from engine3d_formats.source import Source

_MOST_LISTED = 100


def name_or_index(value: object) -> str | int:
    """Check a choice of clip."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"must be a clip's name or index, not {value!r}")
    return int(value)


def chosen_clip(names: Sequence[str], source: Source) -> int | None:
    """Return the index of the clip to play among those with these names, if there are any, and count the others."""
    source.report.count("skipped", "other clips, which load(animation=...) can choose", max(len(names) - 1, 0))
    if (wanted := source.animation) is None:
        return 0 if names else None
    if isinstance(wanted, int) and 0 <= wanted < len(names):
        return wanted
    if isinstance(wanted, str) and wanted and wanted in names:
        return names.index(wanted)
    listed = [f"{index} {name[:100]!r}" if name else str(index) for index, name in enumerate(names[:_MOST_LISTED])]
    rest = f" and {len(names) - len(listed):,} more" if len(names) > len(listed) else ""
    clips = f"its clips are {', '.join(listed)}{rest}" if names else "it has no clips"
    raise source.error(f"has no animation {wanted!r}; {clips}")
