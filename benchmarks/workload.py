"""The libraries that the thumbnail benchmark draws, and the sky that lights them."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import PIL.Image

COUNTS = {"constant": 1000, "jpeg": 36, "png": 18}
SIDE = 2048


def _field(rng: np.random.Generator, falloff: float) -> np.ndarray:
    """Tiling noise whose spectrum falls as a photograph's does, so that it compresses like one."""
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(SIDE), np.fft.fftfreq(SIDE))) + 2 / SIDE
    field = np.fft.irfft2(np.exp(2j * np.pi * rng.random(frequency.shape)) * frequency**-falloff)
    return ((field - field.mean()) / field.std()).astype(np.float32)


def _maps(seed: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    relief, grit, wear = (_field(rng, falloff) for falloff in (1.7, 1.2, 1.5))
    bare = 1 / (1 + np.exp(-6 * wear))
    slopes = [(np.roll(relief, 1, axis) - relief) * sign for axis, sign in ((1, 1), (0, -1))]
    normal = np.dstack([*slopes, np.full_like(relief, 7 * slopes[0].std())])
    paint, metal = rng.uniform(0.25, 0.7, 3), rng.uniform(0.7, 0.9, 3)
    return {
        "albedo": paint + (metal - paint) * bare[..., None] + 0.06 * grit[..., None],
        "normal": (1 + normal / np.linalg.norm(normal, axis=2, keepdims=True)) / 2,
        "roughness": 0.7 - 0.35 * bare + 0.1 * grit,
        "metallic": bare + 0.03 * grit,
        "ao": 0.85 + 0.05 * relief + 0.05 * grit.T,
    }


def _save(folders: list[Path], name: str, parameters: dict) -> None:
    for folder in folders:
        (folder / f"{name}.material.json").write_text(json.dumps({"shader": "PBR", "parameters": parameters}))


def _folders(root: Path, library: str, index: int) -> list[Path]:
    """The first material is also alone in LIBRARY-1."""
    folders = [root / library, *[root / f"{library}-1"] * (index == 0)]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    return folders


def _write_textured(root: Path, index: int) -> None:
    pictures = {
        role: PIL.Image.fromarray(np.rint(values.clip(0, 1) * 255).astype(np.uint8))
        for role, values in _maps(index).items()
    }
    for library in (each for each in ("jpeg", "png") if index < COUNTS[each]):
        folders, names = (
            _folders(root, library, index),
            {role: f"{index}-{role}.{library}" for role in pictures},
        )
        for folder in folders:
            for role, name in names.items():
                pictures[role].save(folder / name, quality=90)
        _save(folders, str(index), {role: {"type": "texture", "value": name} for role, name in names.items()})


def _write_sky(path: Path) -> None:
    """A blue dome over brown ground, with a sun, as a Radiance file."""
    down, around = np.mgrid[0 : np.pi : 512j, 0 : 2 * np.pi : 1024j]
    sky = np.where(down[..., None] < np.pi / 2, (0.5, 0.7, 1.1), (0.25, 0.2, 0.15))
    sky = sky + 300 * np.exp(-((down - 0.9) ** 2 + (around - 5) ** 2) / 0.002)[..., None]
    exponent = np.frexp(sky.max(axis=2, keepdims=True))[1]
    texels = np.dstack([np.ldexp(sky, 8 - exponent), exponent + 128]).astype(np.uint8)
    runs = np.pad(
        texels.transpose(0, 2, 1).reshape(512, -1, 128), [(0, 0), (0, 0), (1, 0)], constant_values=128
    )
    rows = b"".join(b"\2\2\4\0" + row.tobytes() for row in runs)
    path.write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 512 +X 1024\n" + rows)


def write(root: Path) -> None:
    """About 600 MB. The sky comes last, so it shows that all is there."""
    rng = np.random.default_rng(0)
    for index in range(COUNTS["constant"]):
        parameters = {
            "albedo": {"type": "color", "value": rng.uniform(0.1, 0.9, 3).tolist()},
            "metallic": {"type": "scalar", "value": index % 2},
            "roughness": {"type": "scalar", "value": rng.uniform(0.05, 1)},
        }
        _save(_folders(root, "constant", index), str(index), parameters)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda index: _write_textured(root, index), range(COUNTS["jpeg"])))
    _write_sky(root / "sky.hdr")
