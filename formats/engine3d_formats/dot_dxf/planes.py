"""The plane that a flat entity lies in: its object coordinate system, or OCS."""

import numpy as np
from ezdxf.entities.dxfgfx import DXFGraphic
from ezdxf.math import NULLVEC, OCS, Matrix44, Vec3

from engine3d.maths.arrays import Floats


def plane_of(entity: DXFGraphic) -> OCS:
    """Return an entity's coordinate system. Some exporters write a zero extrusion for the default one."""
    extrusion = vars(entity.dxf).get("extrusion", NULLVEC)
    return OCS() if extrusion.is_null else OCS(extrusion)


def sweep_of(entity: DXFGraphic) -> Vec3 | None:
    """Return the vector along which its thickness sweeps an entity, or None if it has none."""
    thickness = vars(entity.dxf).get("thickness")
    return plane_of(entity).uz * thickness if thickness else None


def world_from_plane(plane: OCS, elevation: float) -> Matrix44:
    """Return the matrix that takes the XY plane to a plane at some elevation."""
    return Matrix44.ucs(plane.ux, plane.uy, plane.uz, plane.uz * elevation)


def in_space(entity: DXFGraphic, flat: Floats, elevation: float) -> Floats:
    """Return (..., 3) places for (..., 2) points in an entity's plane."""
    plane = plane_of(entity)
    return np.asarray(flat @ np.array([plane.ux.xyz, plane.uy.xyz]) + np.multiply(plane.uz.xyz, elevation))
