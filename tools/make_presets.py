"""Write the bundled materials and their textures: python tools/make_presets.py

The metals' colours are measured values, from Anton Palmqvist's Physically Based database (CC0). Every texture is
made here, from seeded noise, and tiles.
"""

import shutil
from pathlib import Path

import numpy as np
from PIL import Image

import horsemat as hm

FOLDER = Path(__file__).parent.parent / "python/horsemat/_presets"
SIDE = 512
V, U = (np.mgrid[:SIDE, :SIDE] + 0.5) / SIDE

COPPER = (0.932, 0.623, 0.522)
IRON = (0.53, 0.513, 0.494)

PLAIN = {
    "aluminium": {"albedo": (0.916, 0.923, 0.924), "metallic": 1, "roughness": 0.42},
    "brass": {"albedo": (0.91, 0.778, 0.423), "metallic": 1, "roughness": 0.36},
    "chrome": {"albedo": (0.654, 0.685, 0.701), "metallic": 1, "roughness": 0.03},
    "copper": {"albedo": COPPER, "metallic": 1, "roughness": 0.25},
    "gold": {"albedo": (1, 0.773, 0.307), "metallic": 1, "roughness": 0.16},
    "iron": {"albedo": IRON, "metallic": 1, "roughness": 0.55},
    "silver": {"albedo": (0.991, 0.985, 0.974), "metallic": 1, "roughness": 0.14},
    "titanium": {"albedo": (0.441, 0.4, 0.361), "metallic": 1, "roughness": 0.32},
    "ceramic": {"albedo": (0.745, 0.745, 0.723), "roughness": 0.06},
    "plastic_blue": {"albedo": (0.02, 0.13, 0.55), "roughness": 0.36},
    "plastic_red": {"albedo": (0.6, 0.02, 0.02), "roughness": 0.14},
    "plastic_yellow": {"albedo": (0.8, 0.52, 0.02), "roughness": 0.52},
    "obsidian": {"albedo": (0.012, 0.012, 0.016), "roughness": 0.05},
    "rubber": {"albedo": (0.023, 0.023, 0.023), "roughness": 0.7},
    "glass": {
        "albedo": (0.984, 0.995, 0.995),
        "roughness": 0.02,
        "ior": 1.52,
        "transmission": 1,
        "thickness": 2,
        "attenuation_color": (0.8, 0.95, 0.92),
        "attenuation_distance": 2,
    },
    "car_paint": {
        "albedo": (0.02, 0.09, 0.42),
        "metallic": 0.85,
        "roughness": 0.42,
        "clearcoat": 1,
        "clearcoat_roughness": 0.03,
    },
    "velvet": {
        "albedo": (0.06, 0.002, 0.012),
        "roughness": 1,
        "specular": 0,
        "sheen_color": (1, 0.22, 0.3),
        "sheen_roughness": 0.42,
    },
    "pearl": {
        "albedo": (0.8, 0.75, 0.7),
        "metallic": 0.55,
        "roughness": 0.28,
        "iridescence": 0.8,
        "iridescence_ior": 1.5,
        "iridescence_thickness": 420,
    },
    "terracotta": {"albedo": (0.555, 0.212, 0.11), "roughness": 0.8},
}


def noise(seed, lowest, slope=1.0, stretch=1.0):
    """Unit variance, from `lowest` cycles across the texture upward. `stretch` draws it out along u."""
    cycles = np.fft.fftfreq(SIDE, 1 / SIDE)
    radius = np.hypot(cycles[:, None], cycles[None, :] * stretch)
    gain = np.maximum(radius, lowest) ** -slope * np.minimum(radius / lowest, 1) ** 4
    field = np.fft.ifft2(np.fft.fft2(np.random.default_rng(seed).standard_normal((SIDE, SIDE))) * gain).real
    return field / field.std()


def cells(seed, count):
    """The distances, in cells, to the nearest and the next of a jittered grid of points."""
    jitter = np.random.default_rng(seed).uniform(0.1, 0.9, (count, count, 2))
    x, y = U * count, V * count
    distances = []
    for dy, dx in np.ndindex(5, 5):
        column, row = x.astype(int) + dx - 2, y.astype(int) + dy - 2
        point = jitter[row % count, column % count]
        distances.append(np.hypot(column + point[..., 0] - x, row + point[..., 1] - y))
    return np.sort(distances, axis=0)[:2]


def ramp(low, high, x):
    t = np.clip((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def mix(a, b, t):
    return np.asarray(a) + (np.asarray(b) - np.asarray(a)) * t[..., None]


def grid(columns, rows, stagger, seed):
    """For a wall of blocks: the distance to the nearest joint, in rows, and a random number for each block."""
    row = (V * rows).astype(int)
    x = U * columns + stagger * (row % 2)
    across, down = (0.5 - abs(x % 1 - 0.5)) * rows / columns, 0.5 - abs(V * rows % 1 - 0.5)
    return np.minimum(across, down), np.random.default_rng(seed).random((rows, columns))[
        row, x.astype(int) % columns
    ]


def rusted_iron():
    rust = ramp(-0.25, 0.45, noise(1, 3, 1.35) + 0.15 * noise(2, 30))
    crust = mix((0.09, 0.028, 0.014), (0.36, 0.11, 0.03), ramp(-1.6, 1.6, noise(3, 8, 1.1)))
    return {
        "albedo": mix(np.multiply.outer(0.92 + 0.05 * noise(4, 6), IRON), crust, rust),
        "height": rust * (0.0012 + 0.0005 * noise(5, 30, 1.4)),
        "roughness": 0.3 + 0.04 * noise(6, 8) + 0.58 * rust,
        "metallic": 1 - ramp(0.3, 0.7, rust),
    }


def wood():
    rings = (V * 15 + 0.85 * noise(7, 2, 3.2, stretch=2) + 0.05 * noise(8, 12, 1.3, stretch=10)) % 1
    late = ramp(0.25, 0.9, rings) * (1 - ramp(0.9, 1, rings))
    fibre = noise(9, 60, 0.7, stretch=14)
    color = mix((0.42, 0.2, 0.07), (0.17, 0.062, 0.02), 0.8 * late + 0.09 * fibre + 0.1)
    return {
        "albedo": color,
        "height": 0.00006 * fibre - 0.0002 * late,
        "roughness": 0.33 + 0.1 * late + 0.02 * fibre,
    }


def brick():
    joint, tone = grid(4, 12, 0.5, 10)
    face = ramp(0.06, 0.15, joint + 0.014 * noise(11, 25, 1.2))
    clay = mix((0.2, 0.052, 0.032), (0.4, 0.135, 0.065), np.clip(tone + 0.16 * noise(12, 10, 0.9), 0, 1))
    mortar = np.multiply.outer(1 + 0.1 * noise(13, 60, 0.5), (0.42, 0.39, 0.34))
    return {
        "albedo": mix(mortar, clay, ramp(0.15, 0.6, face)),
        "height": 0.005 * face + 0.0005 * noise(14, 16, 1.4),
        "roughness": 0.92 - 0.1 * face,
        "ao": 0.6 + 0.4 * face,
    }


def fabric():
    threads = 84
    column, row = (U * threads).astype(int), (V * threads).astype(int)
    warp_on_top = (column + row) % 4 < 2  # a twill
    bulge = np.where(warp_on_top, np.sin(np.pi * (U * threads % 1)), np.sin(np.pi * (V * threads % 1)))
    navy, green, cream = (0.02, 0.045, 0.13), (0.025, 0.17, 0.13), (0.6, 0.54, 0.38)
    sett = np.array([navy] * 10 + [green] * 8 + [cream] * 2 + [green] * 8)
    yarn = np.where(warp_on_top[..., None], sett[column % len(sett)], sett[row % len(sett)])
    fuzz = noise(15, 80, 0.5)
    return {
        "albedo": yarn * (0.7 + 0.4 * bulge + 0.1 * fuzz)[..., None],
        "height": 0.002 * bulge + 0.0002 * fuzz,
        "roughness": 0.93,
        "specular": 0.4,
    }


def marble():
    veins = np.exp(-abs(np.sin(np.pi * (2 * U + 3 * V + 0.33 * noise(16, 2, 1.9)))) * 7)
    hairlines = np.exp(-abs(noise(17, 3, 1.9)) * 14) * ramp(-0.5, 1.5, noise(18, 2, 2))
    stain = np.clip(0.8 * veins + 0.5 * hairlines + 0.05 * noise(19, 4, 1.4) + 0.06, 0, 1)
    return {"albedo": mix((0.83, 0.791, 0.753), (0.13, 0.135, 0.15), stain), "roughness": 0.09}


def concrete():
    pits = ramp(2.2, 3.0, noise(20, 45, 2.5))
    grey = (1 + 0.09 * noise(21, 3, 1.1) + 0.05 * noise(22, 80, 0.3)) * (1 - 0.5 * pits)
    return {
        "albedo": np.multiply.outer(grey, (0.37, 0.365, 0.345)),
        "height": 0.0005 * noise(23, 10, 1.4) - 0.0015 * pits,
        "roughness": 0.82,
    }


def hammered_copper():
    return {"albedo": COPPER, "height": 0.006 * cells(24, 22)[0] ** 2, "metallic": 1, "roughness": 0.2}


def leather():
    nearest, second = cells(25, 52)
    grain = ramp(0, 0.35, second - nearest)
    color = mix((0.075, 0.022, 0.01), (0.18, 0.06, 0.022), 0.5 + 0.3 * grain + 0.12 * noise(26, 3, 1.3))
    return {
        "albedo": color,
        "height": 0.0007 * grain + 0.0008 * noise(27, 5, 2.2),
        "roughness": 0.54 - 0.13 * grain,
    }


def tiles():
    joint, tone = grid(10, 10, 0, 28)
    glaze = ramp(0.035, 0.06, joint)
    color = mix((0.01, 0.15, 0.21), (0.05, 0.4, 0.38), np.clip(tone + 0.07 * noise(29, 8, 1.6), 0, 1))
    return {
        "albedo": mix((0.55, 0.53, 0.48), color, glaze),
        "height": 0.003 * ramp(0.02, 0.14, joint) + 0.0004 * noise(30, 7, 3),
        "roughness": 0.85 - 0.77 * glaze,
        "ao": 0.7 + 0.3 * glaze,
    }


def brushed_metal():
    lines = noise(31, 60, 0.4, stretch=40)
    return {
        "albedo": np.multiply.outer(0.85 + 0.05 * lines, (0.669, 0.639, 0.598)),
        "metallic": 1,
        "roughness": 0.25 + 0.025 * lines,
        "anisotropy": 0.55,
        "anisotropy_rotation": 1.5708,  # highlights stretch across the scratches
    }


def jade():
    cloud = ramp(-1.8, 2.2, noise(32, 2, 1.7) + 0.25 * noise(33, 10, 1.2))
    return {
        "albedo": mix((0.015, 0.2, 0.07), (0.3, 0.62, 0.36), cloud),
        "roughness": 0.12,
        "ior": 1.62,
        "subsurface": 1,
        "subsurface_color": (0.55, 1, 0.7),
        "subsurface_radius": 0.9,
    }


TEXTURED = [
    brushed_metal,
    jade,
    rusted_iron,
    wood,
    brick,
    fabric,
    marble,
    concrete,
    hammered_copper,
    leather,
    tiles,
]


def normals_of(height):
    """Green up, from heights in widths of the texture."""
    du, dv = ((np.roll(height, -1, axis) - np.roll(height, 1, axis)) * SIDE / 2 for axis in (1, 0))
    normals = np.dstack([-du, dv, np.ones_like(du)])
    return 0.5 + 0.5 * normals / np.linalg.norm(normals, axis=2, keepdims=True)


def write_map(material, name, values):
    values = np.clip(values, 0, 1)
    if name == "albedo":
        values = np.where(values <= 0.0031308, 12.92 * values, 1.055 * values ** (1 / 2.4) - 0.055)
    path = FOLDER / "textures" / f"{material}_{name}.jpg"
    quality = 93 if name == "normal" else 86
    Image.fromarray(np.rint(255 * values).astype(np.uint8)).save(
        path, quality=quality, subsampling=0, optimize=True
    )
    return hm.Texture(path)


def main():
    shutil.rmtree(FOLDER / "textures", ignore_errors=True)
    (FOLDER / "textures").mkdir(parents=True)
    for name, parameters in (PLAIN | {recipe.__name__: recipe() for recipe in TEXTURED}).items():
        if "height" in parameters:
            parameters["normal"] = normals_of(parameters.pop("height"))
        maps = {key: write_map(name, key, value) for key, value in parameters.items() if np.ndim(value) > 1}
        hm.Material("PBR", **parameters | maps).save(FOLDER / f"{name}.material.json")
    for shader in (FOLDER / "shaders").glob("*.matershader"):  # these are written by hand
        hm.Material(shader).save(FOLDER / f"{shader.stem.lower()}.material.json")


if __name__ == "__main__":
    main()
