"""The keyboard, as every screen reports it."""

TAP = 0.1
"""The least time, in seconds, for which a key counts as held. A terminal reports presses only, never releases."""

# What one key types with and without Shift has one name, or a key could go down under one and up under another.
_SAME_KEY = {"=": "+", "_": "-", "{": "[", "}": "]", "<": ",", ">": ".", "/": "?", " ": "space"}


class Keys:
    """Keys by name: "a", "+", "space", "left", "f1", "shift"."""

    def __init__(self) -> None:
        self._down: set[str] = set()
        self._owed: dict[str, float] = {}
        self._pressed: list[tuple[str, bool]] = []

    def press(self, name: str) -> None:
        """Note that a key went down."""
        name = _SAME_KEY.get(name, name)
        self._down.add(name)
        self._owed[name] = TAP
        self._pressed.append((name, "shift" in self._down))

    def release(self, name: str) -> None:
        """Note that a key came up."""
        self._down.discard(_SAME_KEY.get(name, name))

    def release_all(self) -> None:
        """Let go of every key, as when the releases will go to another window."""
        self._down.clear()

    @property
    def held(self) -> set[str]:
        """The keys that are down, or were just tapped."""
        return self._down | self._owed.keys()

    def take_pressed(self) -> list[tuple[str, bool]]:
        """Return the keys pressed since the last call, in order, each with whether Shift was down then."""
        pressed, self._pressed = self._pressed, []
        return pressed

    def end_taps(self, but: list[str]) -> None:
        """Stop counting keys that are already up as held."""
        self._owed = {name: owed for name, owed in self._owed.items() if name in but}

    def spend(self, seconds: float) -> dict[str, float]:
        """Let time pass, and return for how much of it each key was held."""
        spent = {name: min(owed, seconds) for name, owed in self._owed.items()} | dict.fromkeys(self._down, seconds)
        self._owed = {name: owed - seconds for name, owed in self._owed.items() if owed > seconds}
        return spent
