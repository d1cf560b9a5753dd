"""Draws a benchmark library with pyrender: python peer.py LIBRARY OUT plain|tuned

It keeps one context and one mesh, and has pyrender's 4x MSAA. pyrender has no image-based light, so it gets lights.
Tuned, it loads maps at 512 px, on threads, ahead of the drawing.
"""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import PIL.Image

os.environ["PYOPENGL_PLATFORM"] = "egl"
np.infty = np.inf  # pyrender still uses it

import pyrender  # noqa: E402
import trimesh  # noqa: E402

SIZE, SHRUNK, AHEAD = 256, 512, 3


def read_map(path: Path, is_tuned: bool) -> np.ndarray:
    with PIL.Image.open(path) as picture:
        if is_tuned:
            picture.draft(None, (SHRUNK, SHRUNK))
        return np.asarray(picture.reduce(picture.width // SHRUNK) if is_tuned else picture)


def read_material(path: Path, is_tuned: bool) -> pyrender.Material:
    entries = json.loads(path.read_text())["parameters"]
    if entries["albedo"]["type"] != "texture":
        color, metallic, roughness = (entries[name]["value"] for name in ("albedo", "metallic", "roughness"))
        return pyrender.MetallicRoughnessMaterial(
            baseColorFactor=[*color, 1.0], metallicFactor=float(metallic), roughnessFactor=roughness
        )
    maps = {name: read_map(path.with_name(entry["value"]), is_tuned) for name, entry in entries.items()}
    return pyrender.MetallicRoughnessMaterial(
        baseColorTexture=np.pad(maps["albedo"], [(0, 0), (0, 0), (0, 1)], constant_values=255),
        metallicRoughnessTexture=np.dstack([maps["roughness"], maps["metallic"]]),
        normalTexture=maps["normal"],
        occlusionTexture=maps["ao"],
    )


def make_scene() -> tuple[pyrender.Scene, pyrender.Primitive]:
    ball = trimesh.creation.icosphere(subdivisions=3)
    uvs = ball.vertices[:, :2] / 2 + 0.5
    sphere = pyrender.Primitive(ball.vertices, normals=ball.vertices, texcoord_0=uvs, indices=ball.faces)
    scene = pyrender.Scene(ambient_light=(0.2, 0.2, 0.2), bg_color=(0, 0, 0, 0))
    scene.add(pyrender.Mesh([sphere]))
    scene.add(
        pyrender.PerspectiveCamera(np.pi / 6), pose=trimesh.transformations.translation_matrix((0, 0, 4.2))
    )
    for pitch, yaw in ((-0.6, -0.7), (0, 0.9), (-0.8, 2.6)):
        scene.add(
            pyrender.DirectionalLight(intensity=2), pose=trimesh.transformations.euler_matrix(pitch, yaw, 0)
        )
    return scene, sphere


def main(library: Path, output: Path, is_tuned: bool) -> None:
    (scene, sphere), renderer = make_scene(), pyrender.OffscreenRenderer(SIZE, SIZE)
    paths, loading = sorted(library.glob("*.material.json")), {}
    output.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(2) as pool:
        for index, path in enumerate(paths):
            for coming in paths[index : index + (AHEAD if is_tuned else 1)]:
                if coming not in loading:
                    loading[coming] = pool.submit(read_material, coming, is_tuned)
            sphere.material = loading.pop(path).result()
            color, _ = renderer.render(scene, pyrender.RenderFlags.RGBA)
            PIL.Image.fromarray(color).save(output / f"{path.name.partition('.')[0]}.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3] == "tuned")
