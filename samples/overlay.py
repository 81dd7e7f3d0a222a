"""A model laid over a photograph, with its shadow, through the camera that OpenCV has calibrated."""

import json
from pathlib import Path

import engine3d as e

HERE = Path(__file__).parent
shot = json.loads((HERE / "photos/desk.json").read_text())  # as from cv2.calibrateCamera
board = e.T3DObject(rotation=(180, 0, 0))  # OpenCV's board has its Z into the desk, and the world's is up
camera = e.TCamera.from_opencv(
    shot["K"], shot["rvec"], shot["tvec"], size=shot["size"], distortion=shot["distortion"], parent=board
)

window = e.DirectionalLight((1.2, -0.5, -1), color="#fff4e0", intensity=0.8, shadows=True, softness=3)
world = e.TWorld(background=HERE / "photos/desk.jpg", ground=e.Ground(opacity=0.45), ambient=0.5, lights=[window])
world.add(e.load(HERE / "models/windmill.3ds"), size=0.17, position=(0.075, -0.05, 0), rotation=(0, 0, -30))

camera.render(world, antialias=True, occlusion=True).save("overlay.png")
