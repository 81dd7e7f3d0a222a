"""Conversions: an animated 3DS scene to 3DT and glTF, and a DXF drawing to 3DS."""

from pathlib import Path

from engine3d import load, save

models = Path(__file__).parent / "models"

windmill = load(models / "windmill.3ds")
print("objects:", ", ".join(windmill.objects.names()))
save(windmill, "windmill.3dt")  # keeps everything
save(windmill, "windmill.glb")  # warns of whatever the format cannot hold

save(load(models / "temple.dxf"), "temple.3ds")
