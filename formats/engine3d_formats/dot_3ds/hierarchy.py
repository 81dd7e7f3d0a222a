"""Hanging nodes from each other as a file asks, which may be in any order and in circles."""

from typing import TypeAlias

from engine3d.scene.node import Node
from engine3d_formats.source import Source

Links: TypeAlias = dict[Node, dict[str, Node]]
"""For each node, the anchor that each of its fields "parent" and "target_parent" should name."""


def link(links: Links, source: Source) -> int:
    """Make the links, but for those that would close a cycle. Return how many were left out."""
    depths: dict[Node, int] = {}
    accepted: list[tuple[Node, str, Node]] = []
    for start in links:
        trail = {} if start in depths else {start: None}  # a stack that is quick to search
        while trail:
            node = next(reversed(trail))
            anchors = {field: anchor for field, anchor in links.get(node, {}).items() if anchor not in trail}
            if unseen := [anchor for anchor in anchors.values() if anchor not in depths]:
                trail[unseen[0]] = None
                continue
            trail.popitem()
            depths[node] = max((depths[anchor] + 1 for anchor in anchors.values()), default=0)
            source.check_limit("nesting", depths[node])
            accepted += [(node, field, anchor) for field, anchor in anchors.items()]
    # From the leaves up, the engine's own check for cycles finds nothing above each anchor to walk through.
    for node, field, anchor in reversed(accepted):
        setattr(node, field, anchor)
    return sum(map(len, links.values())) - len(accepted)
