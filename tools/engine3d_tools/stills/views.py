"""What `render` returns for several views."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path

from engine3d import Picture
from engine3d.views.picture import image_format
from engine3d_tools.stills.files import Album, measures_of
from engine3d_tools.stills.pictures import Still, sheet_of


class Views(tuple[Still, ...]):
    """Pictures from round a model, each with its `camera`."""

    def sheet(self) -> Picture:
        """Return them side by side in one picture, with their depth, ids and normals."""
        return sheet_of(self)

    def save(self, path: str | os.PathLike[str], *, sheet: bool = False, measures: str | Iterable[str] = ()) -> None:
        """For "x.png", write x.000.png, x.001.png and so on, or x.png as a `sheet`; and x.cameras.json.

        `measures` may name "depth", "ids" and "normals". The files are those of `engine3d render --views`.
        """
        album, output = Album(measures_of(measures), len(self), sheet), Path(path)
        image_format(output)
        album.spare_strangers(output, named_by_user=True)
        album.write(output, self, lambda remark: warnings.warn(remark, stacklevel=4))

    def _repr_png_(self) -> bytes:
        return self.sheet().encode()
