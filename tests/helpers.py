import io
import json
import math
import os
import re
import shutil
import subprocess
import sys
import textwrap
import time
import zipfile
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import horsemat as hm

ROOT = Path(__file__).parent.parent
IS_WINDOWS = os.name == "nt"


def not_on_windows(reason):
    return pytest.mark.skipif(IS_WINDOWS, reason=reason)


# From here the plane fills the picture exactly.
FLAT_ON = hm.Camera(position=(0, 0, 1 / math.tan(math.radians(15))))


def to_linear(encoded):
    encoded = np.asarray(encoded, float)
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def to_srgb(linear):
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def unit(vectors):
    vectors = np.asarray(vectors, float)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


DRIVER = os.environ.get("HORSEMAT_BACKEND") or "gl"
"""The backend for tests of what reaches a driver. By default, the CPU may draw instead."""


def is_drawable(material):
    return DRIVER != "d3d12" or set(hm.Shader(material.shader).compile("source")) == {"vert", "frag"}


def skip_unless_drawable(material):
    if not is_drawable(material):
        pytest.skip("the Direct3D 12 backend has no geometry or tessellation stages")


def pixels(subject, **options):
    return np.asarray(hm.render(subject, **{"size": 32, "tone_map": "none", **options}))


def flat(subject, **options):
    return pixels(subject, **{"shape": "plane", "camera": FLAT_ON, **options})


def middle(subject, **options):
    """The pixel at the very centre of the plane."""
    return flat(subject, **{"size": 9, **options})[4, 4]


def plane_points(size):
    """Where each pixel of `flat` lies."""
    steps = (np.arange(size) + 0.5) / size * 2 - 1
    return np.dstack([*np.meshgrid(steps, -steps), np.zeros((size, size))])


def texel(*values, dtype=np.uint8):
    return np.full((4, 4, len(values)), values, dtype)


def write(path, contents):
    """Text, bytes, an array as an image, or anything else as JSON."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(contents, np.ndarray):
        PIL.Image.fromarray(contents.squeeze(2) if contents.shape[2:] == (1,) else contents).save(path)
    elif isinstance(contents, bytes):
        path.write_bytes(contents)
    else:
        path.write_text(
            contents if isinstance(contents, str) else json.dumps(contents, indent=2), "utf-8", newline=""
        )
    return path


def document(shader="PBR", **parameters):
    """Numbers are scalars, strings are textures, and dicts are whole entries."""
    entries = {
        name: value
        if isinstance(value, dict)
        else {"type": "texture" if isinstance(value, str) else "scalar", "value": value}
        for name, value in parameters.items()
    }
    return {"shader": shader, "parameters": entries}


def bumps(side=64, seed=0):
    """The green-up normal map of smooth hills, by the formula n = (-dh/dx, -dh/dy, 1) with Y up."""
    rng, (y, x) = np.random.default_rng(seed), np.indices((side, side)) / side * 2 * np.pi
    height = sum(np.sin(a * x + b * y + phase) for a, b, phase in rng.integers(-5, 6, (8, 3))) * side / 200
    down, across = np.gradient(height)
    return np.rint(127.5 + 127.5 * unit(np.dstack([-across, down, np.ones_like(height)]))).astype(np.uint8)


def mottled(*values, size=(16, 16), seed=0):
    """Around one texel, but not constant."""
    noise = np.random.default_rng(seed).integers(-8, 9, (size[1], size[0], 1))
    return np.clip(noise + values, 0, 255).astype(np.uint8)


def describe_texture_sets(shared):
    """Copies the corpus's texture sets to sets/, each with a material."""
    roles = {
        "albedo": ["*diff*", "*Color*"],
        "normal": ["*nor_gl*", "*NormalGL*", "*_Normal.*"],
        "roughness": ["*rough_*", "*_Roughness*"],
        "metallic": ["*Metalness*"],
        "height": ["*Displacement*"],
    }
    for source in (path for path in (shared / "corpus/texture-sets").iterdir() if path.is_dir()):
        folder = Path("sets", source.name)
        folder.mkdir(parents=True)
        for file in source.iterdir():
            shutil.copyfile(file, folder / file.name)
        maps = {
            role: path for role, patterns in roles.items() for each in patterns for path in folder.glob(each)
        }
        for packed in [*folder.glob("*_arm_*"), *folder.glob("*OcclusionRoughMetal*")]:
            channels = {"ao": "r", "roughness": "g", "metallic": "b"}
            maps |= {role: hm.Texture(packed, channel=c) for role, c in channels.items()}
        states = {"blend_mode": "alpha"} if "Lenses" in folder.name else None
        hm.Material(states=states, **maps).save(f"sets/{folder.name}.material.json")


def run(*command, check=False, **environment):
    if IS_WINDOWS and not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    result = subprocess.run(
        list(map(str, command)),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=600,
        env=os.environ | environment,
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert result.returncode == 0 or not check, result.stdout + result.stderr
    return result


def cli(*arguments, **environment):
    return run(sys.executable, "-m", "horsemat", *arguments, **environment)


def script(code, *, prefix=(), **environment):
    """What a Python program prints, run in a process of its own."""
    path = write("script.py", "import horsemat as hm\n" + textwrap.dedent(code))
    return run(*prefix, sys.executable, path, check=True, **environment).stdout


def without_egl():
    """Variables under which libEGL cannot be loaded."""
    return {"LD_LIBRARY_PATH": str(write("no-egl/libEGL.so.1", "").parent.absolute())}


def without_gl():
    """Nor Vulkan."""
    return {
        **without_egl(),
        "HORSEMAT_BACKEND": "",
        "DISPLAY": "",
        "WAYLAND_DISPLAY": "",
        "VK_ICD_FILENAMES": "none",
    }


def gltf(materials, image=None, sampler=None):
    """Writes in/a.gltf, whose texture 0 is the image."""
    members = {
        "asset": {"version": "2.0"},
        "materials": materials if isinstance(materials, list) else [materials],
    }
    if image:
        members |= {
            "images": [{"uri": image}],
            "samplers": [sampler or {}],
            "textures": [{"source": 0, "sampler": 0}],
        }
    return write("in/a.gltf", members)


def imported(source, **options):
    """The one material that a source converts to, and the report."""
    report = hm.convert(source, "out", **options)
    assert report.ok, report
    (material,) = hm.Library("out").values()
    return material, report


def until(condition):
    for _ in range(6000):
        if result := condition():
            return result
        time.sleep(0.005)
    pytest.fail("it never happened")


HOSTILE = "<img src=x onerror=alert(1)>"


def samples(page):
    """The language and the text of each."""
    return re.findall(r"```(\w*)\n(.*?)```", Path(ROOT, page).read_text("utf-8"), re.DOTALL)


def codes(report):
    return sorted(each.code for each in report.diagnostics)


def mtl(text, **options):
    return imported(write("in/a.mtl", text if "newmtl" in text else f"newmtl m\n{text}"), **options)


def stored(texture):
    return np.asarray(hm.Image.open(texture.source))[0, 0].tolist()


def materialx(nodes, inputs, model="standard_surface", root='colorspace="lin_rec709"'):
    text = f"""<?xml version="1.0"?><materialx version="1.38" {root}>{nodes}
        <{model} name="s" type="surfaceshader">{inputs}</{model}>
        <surfacematerial name="m" type="material"><input name="surfaceshader" type="surfaceshader" nodename="s"/>
        </surfacematerial></materialx>"""
    return imported(write("in/a.mtlx", text))


def archive(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, contents in files.items():
            packed.writestr(name, contents)
    return write("Wood01_1K-PNG.zip", data.getvalue())


ENDLESS = """Surface {
    float sum = 0.0;
    for (int i = 0; i < 60000; i++) for (int j = 0; j < 60000; j++) sum += sin(sum + v_uv.x + float(i ^ j));
    surface.roughness = fract(sum);
}"""


OCCLUSION = "Properties {{ [Map, Occlusion] {name} (Float) = 1 }} Surface {{ surface.ao = get_{name}(); }}"
