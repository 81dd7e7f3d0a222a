"""The Khronos glTF validator, which `.ci/run` installs with npm into the virtual environment."""

import json
import os
import subprocess
import sys
from pathlib import Path

from support.tools import lacking, require_programs

_ABSENT = 3
_SCRIPT = f"""
try {{ var validator = require("gltf-validator"); }} catch {{ process.exit({_ABSENT}); }}
validator.validateBytes(new Uint8Array(require("fs").readFileSync(0)), {{maxIssues: 0}})
    .then(report => console.log(JSON.stringify(report.issues.messages)));
"""


def validator_errors(path):
    """Return the errors in a GLB or glTF file. Warnings and hints are not among them."""
    require_programs("node")
    folders = os.pathsep.join([str(Path(sys.prefix, "node_modules")), os.environ.get("NODE_PATH", "")])
    run = subprocess.run(
        ["node", "-e", _SCRIPT], input=path.read_bytes(), capture_output=True, env=os.environ | {"NODE_PATH": folders}
    )
    if run.returncode == _ABSENT:
        lacking("needs npm's gltf-validator")
    assert run.returncode == 0, run.stderr
    return [message for message in json.loads(run.stdout) if message["severity"] == 0]
