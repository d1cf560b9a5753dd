"""Renders the images in docs/images."""

from pathlib import Path

import numpy as np
import PIL.Image

import horsemat as hm
from horsemat._render.contact_sheet import contact_sheet

ROOT = Path(__file__).parent.parent


def save_sheet(name, images, columns=None):
    path = ROOT / "docs/images" / f"{name}.webp"
    path.parent.mkdir(exist_ok=True)
    PIL.Image.fromarray(np.asarray(contact_sheet([([k], v) for k, v in images.items()], columns))).save(
        path, quality=88, method=6
    )


def sweep(name, values, base, **options):
    return {f"{name} {value}": hm.render(base.instance(**{name: value}), **options) for value in values}


def layer_sweeps():
    steps, plain = (0, 0.2, 0.4, 0.7, 1), hm.Material
    maps = hm.presets.path / "textures"
    glass = plain(albedo=1, roughness=0.03, transmission=1, thickness=2)
    light = {"environment": (0.03, 0.03, 0.03), "lights": [hm.DirectionalLight((1, -0.4, 0.5), intensity=5)]}
    wall = hm.presets["brick"].instance(height=hm.Texture(maps / "brick_ao.jpg"))
    fine = {"transform": {"scale": (2, 2)}}
    grain = hm.presets["wood"].instance(
        detail_normal=hm.Texture(maps / "leather_normal.jpg", factor=2, **fine),
        detail_albedo=hm.Texture(maps / "concrete_albedo.jpg", factor=0.7, **fine),
    )
    return {
        "specular": sweep("ior", (1, 1.2, 1.5, 2, 3), plain(albedo=(0.01, 0.03, 0.12), roughness=0.15)),
        "clearcoat": sweep("clearcoat", steps, plain(albedo=(0.35, 0.01, 0.02), metallic=1, roughness=0.6)),
        "sheen": sweep("sheen_roughness", (0.1, 0.3, 0.5, 0.7, 1), hm.presets["velvet"]),
        "transmission": sweep("transmission", steps, glass.instance(albedo=(1, 0.9, 0.8))),
        "volume": sweep(
            "attenuation_distance", (0, 8, 4, 2, 1), glass.instance(attenuation_color=(0.95, 0.55, 0.15))
        ),
        "diffuse_transmission": sweep(
            "diffuse_transmission",
            steps,
            plain(albedo=(0.1, 0.3, 0.05), diffuse_transmission_color=(0.5, 0.8, 0.1)),
            **light,
        ),
        "anisotropy": sweep("anisotropy", steps, plain(albedo=0.5, metallic=1, roughness=0.2)),
        "iridescence": sweep(
            "iridescence_thickness",
            (100, 220, 300, 400, 600),
            plain(albedo=0.5, metallic=1, roughness=0.2, iridescence=1, iridescence_ior=1.8),
        ),
        "subsurface": sweep(
            "subsurface",
            steps,
            plain(albedo=(0.85, 0.6, 0.45), subsurface_color=(1, 0.4, 0.25), subsurface_radius=0.8),
            **light,
        ),
        "parallax": sweep(
            "height_scale", (0, 0.02, 0.04, 0.07, 0.1), wall, shape="plane", camera=hm.Camera((1.2, 0.9, 1.1))
        ),
        "detail": sweep("detail_mask", steps, grain),
        "emission": sweep(
            "emissive_strength",
            (0, 0.5, 2, 8, 30),
            plain(albedo=0.03, emissive=(1, 0.25, 0.04)),
            bloom=True,
            background="black",
            camera=hm.Camera((0, 0, 7)),
        ),
    }


def write_images():
    for name, images in layer_sweeps().items():
        save_sheet(name, images, columns=5)
    shapes = ("sphere", "plane", "cube", "cylinder", "torus", "shaderball")
    staged = {"ground": True, "background": "#e8e8e8"}
    save_sheet(
        "shapes", {name: hm.render(hm.presets["tiles"], shape=name, **staged) for name in shapes}, columns=6
    )
    hollow = {"shape": "shaderball", "background": "#808080"}
    save_sheet(
        "occlusion",
        {
            f"{name}, {quality}": hm.render(hm.presets[name], quality=quality, **hollow)
            for name in ("terracotta", "gold", "glass")
            for quality in ("fast", "high")
        },
        columns=6,
    )
    save_sheet("presets", {name: hm.render(material) for name, material in hm.presets.items()})
    save_sheet(
        "shaders", {name: hm.render(each) for name, each in hm.Library(ROOT / "examples/shaders").items()}
    )
