"""FBX, which Blender turns into glTF and back."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from gambol.errors import InputError
from gambol.motion.formats.gltf import Glb

_TIME_LIMIT_S = 600
_SCRIPT = Path(__file__).with_name("fbx_in_blender.py")


def find_blender() -> str:
    usual = ("blender", "/Applications/Blender.app/Contents/MacOS/Blender")
    chosen = os.environ.get("GAMBOL_BLENDER")
    for name in [chosen] if chosen else usual:
        if found := shutil.which(name):
            return found
    raise InputError(
        "FBX needs Blender, which was not found. Install it and put it on PATH or in "
        "GAMBOL_BLENDER, or use .glb, which needs nothing."
    )


def read_fbx(path: Path) -> Glb:
    with tempfile.TemporaryDirectory() as folder:
        converted = Path(folder) / "converted.glb"
        _convert(path, converted, 0, f"read {path}. Export it again as binary FBX, or as .glb")
        try:
            return Glb.read(converted)
        except InputError as error:
            raise InputError(str(error).replace(str(converted), str(path))) from error


def write_fbx(glb: Glb, fps: float, path: Path) -> None:
    for material in glb.tree.get("materials", []):
        surface = material.get("pbrMetallicRoughness", {})
        if "baseColorTexture" in surface:  # Blender leaves a tinted texture out of an FBX.
            surface.pop("baseColorFactor", None)
    with tempfile.TemporaryDirectory() as folder:
        source, converted = Path(folder) / "source.glb", Path(folder) / "converted.fbx"
        glb.write(source)
        _convert(source, converted, fps, f"write {path.name}. Write a .glb")
        shutil.copyfile(converted, path)


def _convert(source: Path, target: Path, fps: float, failure: str) -> None:
    flags = ["--background", "--factory-startup", "--disable-autoexec", "--python-exit-code", "1"]
    blender = find_blender()
    command = [blender, *flags, "--python", _SCRIPT, "--", source.absolute(), target, str(fps)]
    # Debian's Blender takes its library from the first Python on PATH, which must not be ours.
    environment = {name: value for name, value in os.environ.items() if name[:6] != "PYTHON"}
    environment["PATH"] = os.pathsep.join([str(Path(blender).parent), os.defpath])
    try:
        done = subprocess.run(
            list(map(str, command)), capture_output=True, timeout=_TIME_LIMIT_S, env=environment
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"Blender could not {failure}. It did not run to its end.") from error
    if done.returncode or not target.exists():
        errors = [
            line for line in done.stderr.decode(errors="replace").splitlines() if line.strip()
        ]
        said = f" It said: {errors[-1][:200]}" if errors else ""
        raise InputError(f"Blender could not {failure}.{said}")
