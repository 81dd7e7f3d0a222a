"""A model laid over a photograph, with its shadow, through the camera that OpenCV has calibrated."""

import json
from pathlib import Path

import engine3d as e

HERE = Path(__file__).parent
shot = json.loads((HERE / "photos/desk.json").read_text())  # from cv2.calibrateCamera; the board lies at z = 0
camera = e.TCamera.from_opencv(shot["K"], shot["rvec"], shot["tvec"], size=shot["size"], distortion=shot["distortion"])

window = e.DirectionalLight((1.2, -0.5, -1), color="#fff4e0", intensity=0.8, shadows=True, softness=3)
world = e.TWorld(background=HERE / "photos/desk.jpg", ground=e.Ground(opacity=0.45), ambient=0.5, lights=[window])
world.add(e.load(HERE / "models/windmill.3ds"), size=0.17, position=(0.075, 0.075, 0), rotation=(0, 0, -30))

camera.render(world, antialias=True, occlusion=True).save("overlay.png")
