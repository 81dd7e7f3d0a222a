"""A mode has a program for each set of features, so that a surface pays only for those that it has."""

from dataclasses import dataclass, field

MATERIAL_FEATURES = ("maps", "layers", "glass")
"""Each comes with those before it, which keeps the programs few. The other feature is "shadows"."""

COMMON_MAPS = frozenset(("metallic_roughness", "normal", "bump", "occlusion", "emissive"))
"""Those of the feature "maps". The others come with "layers"."""


@dataclass
class Variant:
    """What a program is being traced for, and what its mode has asked for."""

    has_sides: bool
    features: frozenset[str] = frozenset()
    has_balls: bool | None = False
    """None if only the surface can tell."""
    reads: set[str] = field(default_factory=set)
    """Features, and what else it has used, such as "light", "paper", "frame", "environment" or "material"."""
    questions: int = 0
    """How often it has asked for a feature."""

    def has(self, feature: str) -> bool:
        """Tell whether the program is to have a feature. Beside physical light shadows are little, so it has them."""
        self.questions += 1
        if feature == "shadows" and "material" in self.reads and feature not in self.reads:
            return True
        self.reads.add(feature)
        return feature in self.features


def all_features() -> list[frozenset[str]]:
    """Return every set of features that a surface can have."""
    counts = range(len(MATERIAL_FEATURES) + 1)
    return [frozenset((*MATERIAL_FEATURES[:count], *more)) for count in counts for more in ((), ("shadows",))]


def variant_name(mode: str, features: frozenset[str]) -> str:
    """Return what a program is called."""
    return f"the {mode} mode" + (f" with {', '.join(sorted(features))}" if features else "")
