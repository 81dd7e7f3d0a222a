"""Clips: named sets of paths, of which a world, or a model in it, plays one at a time."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from numbers import Integral
from typing import TypeAlias

from engine3d.animation.path import TPath
from engine3d.scene.node import Node

Clip: TypeAlias = dict[Node, TPath]

_MOST_LISTED = 100


def checked_clips(clips: Mapping[str, Mapping[Node, TPath]]) -> dict[str, Clip]:
    """Check and copy a world's `clips`."""
    for name, paths in dict(clips).items():
        is_clip = isinstance(paths, Mapping) and all(
            isinstance(node, Node) and isinstance(path, TPath) for node, path in paths.items()
        )
        if not isinstance(name, str) or not is_clip:
            raise TypeError(f"must map names to dictionaries from objects to TPaths, not {name!r} to {paths!r}")
    return {name: dict(paths) for name, paths in dict(clips).items()}


def name_or_index(value: object) -> str | int:
    """Check a choice of clip."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"must be a clip's name or index, not {value!r}")
    return int(value)


def chosen(names: Sequence[str], wanted: str | int) -> str:
    """Return the name that a choice stands for. The `ValueError` for a wrong one reads on from its subject.

    Digits that are no clip's name are an index, as they are when typed on a command line.
    """
    if isinstance(wanted, str) and wanted in names:
        return wanted
    if name := [name for index, name in enumerate(names) if wanted in (index, str(index))]:
        return name[0]
    listed = [f"{index} {name[:100]!r}" for index, name in enumerate(names[:_MOST_LISTED])]
    rest = f" and {len(names) - len(listed):,} more" if len(names) > len(listed) else ""
    known = f"its clips are {', '.join(listed)}{rest}" if names else "it has no clips"
    raise ValueError(f"has no animation {wanted!r}; {known}")


def span_of(clip: Clip) -> tuple[float, float]:
    """Return the frames of a clip's first and last key, or (0, 0) if it has none."""
    ends = [end for path in clip.values() for end in path.frame_range or ()]
    return min(ends, default=0), max(ends, default=0)


def driven(clips: Mapping[str, Clip], among: Collection[Node] | None = None) -> list[Node]:
    """Return the nodes that any clip moves: all of them, or those among some."""
    if among is None:
        return list(dict.fromkeys(node for paths in clips.values() for node in paths))
    return [node for node in among if any(node in paths for paths in clips.values())]


def drop_parts(clips: dict[str, Clip], nodes: Collection[Node]) -> None:
    """Take some nodes out of all clips, and delete the clips that this leaves empty."""
    for name, paths in list(clips.items()):
        for node in filter(paths.__contains__, nodes):
            del paths[node]
            if not paths:
                del clips[name]


def is_played(clip: Clip, nodes: Iterable[Node]) -> bool:
    """Tell whether those of the nodes that a clip moves follow its keys, looped or not, and the others no path."""
    return all(_same_keys(clip.get(node), node.path) for node in nodes)


def _same_keys(one: TPath | None, other: TPath | None) -> bool:
    return one is other or (one is not None and other is not None and one.played(other.loop).tracks == other.tracks)
