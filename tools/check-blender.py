"""Imports the bundled library's GLB, web GLB and USD into Blender with default settings, and checks each material.

    python -m venv blender && blender/bin/pip install bpy
    blender/bin/python tools/check-blender.py [HORSEMAT_COMMAND...]

The nodes that feed each input of the Principled BSDF are evaluated at every texel, and compared with the material's
own maps and values. bpy pins its own NumPy, so horsemat is run as a command.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

PRESETS = Path(__file__).parent.parent / "python/horsemat/_presets"

# Each export's options and suffix, and the mean difference that it may have, of 255. Only the web's is lossy.
EXPORTS = {
    "glb": (["--to", "glb"], ".glb", 0.5),
    "web": (["--preset", "web"], ".glb", 2),
    "usd": (["--to", "usd"], ".usda", 0.5),
}
# Each input's parameter, and that parameter's default.
INPUTS = {
    "Base Color": ("albedo", [0.8] * 3),
    "Metallic": ("metallic", 0),
    "Roughness": ("roughness", 0.5),
    "Normal": ("normal", [0.5, 0.5, 1]),
    "IOR": ("ior", 1.5),
    "Coat Weight": ("clearcoat", 0),
    "Coat Roughness": ("clearcoat_roughness", 0),
    "Transmission Weight": ("transmission", 0),
    "Alpha": ("opacity", 1),
}


def to_linear(encoded):
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def texels(image, is_srgb):
    """Returns an 8-bit image's RGB, which Blender gives as it is stored."""
    stored = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(stored)
    rgb = stored.reshape(image.size[1], image.size[0], 4)[..., :3]
    return to_linear(rgb) if is_srgb else rgb


def evaluate(socket):
    """Returns an input's value, with the channels on the last axis. A normal is a tangent-space texel."""
    if not socket.is_linked:
        return np.atleast_1d([0.5, 0.5, 1] if socket.name == "Normal" else socket.default_value)[:3]
    node, output = socket.links[0].from_node, socket.links[0].from_socket
    inputs = [each for each in node.inputs if each.enabled]
    match node.type, getattr(node, "operation", None) or getattr(node, "blend_type", None):
        case "TEX_IMAGE", None if output.name == "Color":
            return texels(node.image, node.image.colorspace_settings.name == "sRGB")
        case "SEPARATE_COLOR", None:
            return evaluate(inputs[0])[..., [list(node.outputs).index(output)]]
        case "NORMAL_MAP", None if node.space == "TANGENT":
            return with_strength(evaluate(node.inputs["Color"]), evaluate(node.inputs["Strength"])[0])
        case "MATH" | "VECT_MATH" | "MIX", "MULTIPLY":
            return evaluate(inputs[-2]) * evaluate(inputs[-1])
        case "MATH" | "VECT_MATH", "MULTIPLY_ADD":
            return evaluate(inputs[0]) * evaluate(inputs[1]) + evaluate(inputs[2])
    raise SystemExit(f"this script cannot evaluate the node {node.name}")


def with_strength(normal, strength):
    return (normal - 0.5) * [strength, strength, 1] + 0.5


def expected(parameters, name, default, folder):
    entry = parameters.get(name, {"value": default})
    if entry.get("type") != "texture":
        return np.atleast_1d(entry["value"])[:3]
    rgb = texels(bpy.data.images.load(str(folder / entry["value"])), name == "albedo")
    if name == "normal":
        return with_strength(rgb, entry.get("factor", 1))
    value = rgb if name == "albedo" else rgb[..., ["rgb".index(entry.get("channel", "r"))]]
    return value * entry.get("factor", 1)


def differences(exported, source):
    """Yields each input's mean difference, of 255."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    is_usd = exported.suffix == ".usda"
    (bpy.ops.wm.usd_import if is_usd else bpy.ops.import_scene.gltf)(filepath=str(exported))
    (mesh,) = (each for each in bpy.data.objects if each.type == "MESH")
    nodes = mesh.active_material.node_tree.nodes
    (shader,) = (each for each in nodes if each.type == "BSDF_PRINCIPLED")
    if any(each.type == "TEX_IMAGE" for each in nodes) and not mesh.data.uv_layers:
        raise SystemExit(f"the mesh of {exported.name} has no UVs")
    parameters = json.loads(source.read_text("utf-8")).get("parameters", {})
    if is_usd and "transmission" in parameters:  # which UsdPreviewSurface has only as an opacity
        parameters["opacity"] = {"value": 1 - parameters.pop("transmission")["value"]}
    for socket, (name, default) in INPUTS.items():
        if name != "clearcoat_roughness" or "clearcoat" in parameters:
            wanted = expected(parameters, name, default, source.parent)
            yield socket, float(np.abs(evaluate(shader.inputs[socket]) - wanted).mean() * 255)


def main(command):
    lines, failures = [], 0
    with tempfile.TemporaryDirectory() as scratch:
        library = Path(scratch, "library")
        # The procedural materials are baked first, so that they too have maps to compare with.
        subprocess.run([*command, "convert", PRESETS, "-o", library, "--bake", "256"], check=True)
        sources = sorted(library.glob("*.material.json"))
        for label, (options, suffix, tolerance) in EXPORTS.items():
            folder = Path(scratch, label)
            subprocess.run([*command, "convert", library, "-o", folder, *options], check=True)
            found = {
                f"{source.name}, {socket}": difference
                for source in sources
                for socket, difference in differences(
                    folder / source.name.replace(".material.json", suffix), source
                )
            }
            wrong = [f"  {key} differs by {each:.2f}/255" for key, each in found.items() if each > tolerance]
            worst = max(found.values())
            lines += [
                f"{label}: {len(sources)} materials, {len(found)} inputs, worst {worst:.2f}/255",
                *wrong,
            ]
            failures += len(wrong)
    print(f"Blender {bpy.app.version_string}", *lines, sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["horsemat"]))
