"""Run by Blender's own Python: `blender --python THIS -- SOURCE TARGET FPS`."""

import sys
from pathlib import Path
from typing import Any


def main(source: str, target: str, fps: float) -> None:
    import bpy
    import numpy as np

    # Blender 3.4's glTF add-on uses this alias, which its own NumPy may have dropped.
    vars(np).setdefault("bool", bool)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if target.endswith(".glb"):
        bpy.ops.import_scene.fbx(filepath=source)
        _keep_bone_actions(bpy)
        # The glTF add-on writes the actions that have a track.
        for rig in (each for each in bpy.data.objects if each.type == "ARMATURE"):
            for action in bpy.data.actions:
                track = rig.animation_data_create().nla_tracks.new()
                track.strips.new(action.name, round(action.frame_range[0]), action)
                track.name = action.name.rpartition("|")[2]
        bpy.ops.export_scene.gltf(filepath=target, export_frame_range=False)
        return
    render = bpy.context.scene.render
    render.fps, render.fps_base = round(fps), round(fps) / fps
    bpy.ops.import_scene.gltf(filepath=source)
    _keep_bone_actions(bpy)
    for rig in (each for each in bpy.data.objects if each.type == "ARMATURE"):
        for track in rig.animation_data_create().nla_tracks:
            for strip in (strip for strip in track.strips if strip.action):
                strip.action.name = track.name
    # FBX embeds only the textures that are files.
    for number, image in enumerate(bpy.data.images):
        if image.packed_file:
            suffix = ".png" if image.packed_file.data.startswith(b"\x89PNG") else ".jpg"
            file = Path(target).with_name(f"texture{number}{suffix}")
            file.write_bytes(image.packed_file.data)
            image.filepath_raw = str(file)
    bpy.ops.export_scene.fbx(
        filepath=target,
        add_leaf_bones=False,
        bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=0,
        apply_scale_options="FBX_SCALE_ALL",
        path_mode="COPY",
        embed_textures=True,
    )


def _keep_bone_actions(bpy: Any) -> None:
    """Each action becomes a take, and importers make one for every moving prop or bone tip."""
    for action in list(bpy.data.actions):
        paths = [curve.data_path for curve in getattr(action, "fcurves", ())]
        if paths and not any(path.startswith("pose.bones") for path in paths):
            bpy.data.actions.remove(action)


if __name__ == "__main__":
    main(sys.argv[-3], sys.argv[-2], float(sys.argv[-1]))
