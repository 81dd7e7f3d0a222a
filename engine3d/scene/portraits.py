"""How worlds, objects and meshes show themselves in a notebook."""

import warnings


def png_of(thing: object, frame: float = 0) -> bytes | None:
    """Return the picture that `render` makes of a thing; or None if it has none, so that its text is shown."""
    from engine3d import Report, render

    try:
        picture = render(thing, frame=frame, size=(640, 480), report=Report("unread"))
    except ValueError as error:  # such as a mode that a later cell defines
        warnings.warn(f"{thing!r} cannot be drawn: {error}", stacklevel=2)
        return None
    return picture.encode() if picture.alpha.any() or getattr(thing, "backdrop", None) else None
