"""Past each stated limit the refusal comes before the memory is taken; and the largest usual input works."""

import json
import struct
import zipfile
import zlib
from pathlib import Path

import numpy as np
import PIL.Image
import png
import pytest

import horsemat as hm
from helpers import document, gltf, middle, not_on_windows, script, write
from horsemat._model.image import encode_image

pytestmark = pytest.mark.unsanitized


def png_file(width, height, stream):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return png.signature + chunk(b"IHDR" + header) + chunk(b"IDAT" + stream) + chunk(b"IEND")


def sparse(name, size):
    with write(name, "").open("wb") as file:
        file.truncate(size)
    return name


def chain(count, name, text):
    for index in range(count):
        write(name.format(index), text.replace("NEXT", str(index + 1)))
    return name.format(0)


def shader(name, common):
    return write(f"{name}.matershader", f"Common {{\n{common}\n}}\nSurface {{ }}").name


def zip_claiming(name, size, count=1):
    with zipfile.ZipFile(name, "w") as archive:
        for index in range(count):
            archive.writestr(f"{index}_albedo.png", b"")
            archive.filelist[-1].file_size = size
    return name


def exr_claiming(side):
    data = encode_image(hm.Image(np.zeros((2, 2, 3), np.float32)), ".exr")
    return data.replace(struct.pack("<4i", 0, 0, 1, 1), struct.pack("<4i", 0, 0, side, side))


def make_cases():
    """Each is an expression, and what its error must say."""
    doubling = "".join(f"#define A{n + 1} A{n}+A{n}\n" for n in range(40))
    chain(40, "{}.glsl", '#include "NEXT.glsl"')
    chain(30, "wide{}.glsl", '#include "wideNEXT.glsl"\n' * 2), write("wide30.glsl", "")
    write("once.glsl", "#pragma once\n")
    loads = {
        sparse("large.material.json", 1 << 30): "16 MB",
        write("deep.material.json", '{"metadata": ' + "[" * 10**6).name: "64 deep",
        write("many.material.json", '{"metadata": [' + "0," * 7 * 10**6 + "0]}").name: "250000 values",
        write("wrong.material.json", {"shader": "PBR", "keywords": [0] * 200_000}).name: "more problems",
        chain(40, "{}.material.json", '{"parent": "NEXT.material.json"}'): "32 ancestors",
        sparse("large.mtl", 1 << 30): "256 MB",
        sparse("large.glb", 3 << 30): "2048 MB",
        write("deep.gltf", "[" * 10**6).name: "nests too deeply",
        zip_claiming("bomb.zip", 2 << 30): "unpacks to more",
        zip_claiming("many.zip", 0, 20_001): "20000 files",
    }
    shaders = {
        shader("deep", '#include "0.glsl"'): "32 deep",
        shader("wide", '#include "wide0.glsl"'): "4096 includes",
        shader("repeated", '#include "once.glsl"\n' * 4096 + '#include "absent.glsl"'): "4096 includes",
        shader("lines", "\n" * 10**7): "200000 lines",
        shader("pragmas", "#pragma once " * 10**6): "200000 lines",
        shader("long", "float a = " + "1.0+" * 10**6 + "1.0;"): "too long",
        shader("doubling", f"{doubling}float a = A40;"): "too long",
        shader("repeating", "#define D(x) x+x\nfloat a = " + "D(" * 40 + "1.0" + ")" * 40 + ";"): "too long",
        shader("condition", "#if " + "(" * 10**5 + "\n#endif"): "too deeply",
    }
    dds = struct.pack("<4s7I44x2I4s", b"DDS ", 124, 0x1007, 1 << 20, 1 << 20, 0, 0, 1, 32, 4, b"DXT1")
    images = {
        write("a.png", png_file(16385, 16385, b"")).name: "past the limit",
        write("a.hdr", "#?RADIANCE\n\n-Y 99999 +X 99999\n").name: "past the limit",
        write("short.hdr", "#?RADIANCE\n\n-Y 16384 +X 16384\n").name: "cut short",
        write("a.exr", exr_claiming(40_000)).name: "past the limit",
        write("short.exr", exr_claiming(16_000)).name: "cut short",
        write("a.dds", dds + bytes(64)).name: "past the limit",
        sparse("large.png", 3 << 30): "2047 MB",
    }
    accessor = {"count": 50_000_000, "type": "VEC3", "componentType": 5126, "sparse": {"count": 1}}
    model = json.loads(gltf({}).read_text()) | {"accessors": [accessor], "scenes": [{"nodes": [0]}]}
    write(
        "a.gltf",
        model | {"nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]},
    )
    return {
        **{f"hm.load({name!r})": said for name, said in loads.items()},
        **{f"hm.Shader({name!r})": said for name, said in shaders.items()},
        **{f"hm.Image.open({name!r})": said for name, said in images.items()},
        "hm.Mesh.load('a.gltf')": "past the limit",
        "hm.render(hm.Material(), size=10**5)": "8192",
        "hm.thumbnails(hm.presets, 'out', size=8192, turntable=720)": "million pixels",
    }


@not_on_windows("it has no setrlimit")
def test_what_is_past_a_limit_is_refused_under_a_memory_cap():
    cases = make_cases()
    said = script(
        f"""
        import json, resource, horsemat._sources.models
        in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + (200 << 20),) * 2)
        for case in {list(cases)}:
            try:
                print(json.dumps(repr(eval(case))))
            except hm.Error as error:
                print(json.dumps(str(error)))
        """,
        OPENBLAS_NUM_THREADS="1",
    )
    messages = dict(zip(cases, map(json.loads, said.splitlines()), strict=True))
    assert {case: text[:200] for case, text in messages.items() if cases[case] not in text} == {}


def test_a_16k_map_is_drawn():
    packer, row = zlib.compressobj(1), b"\0" + bytes([64]) * 16384
    stream = b"".join(packer.compress(row * 1024) for _ in range(16)) + packer.flush()
    material = hm.load(
        write("a.material.json", document(roughness=write("a.png", png_file(16384, 16384, stream)).name))
    )
    assert middle(material, view="roughness")[0] == 64


@pytest.mark.slow
def test_a_16k_tiff_is_converted():
    PIL.Image.new("L", (16384, 16384), 64).save("a_roughness.tif", compression="packbits")
    assert hm.convert("a_roughness.tif", "out").ok
    assert middle("out/a.material.json", view="roughness")[0] == 64


def test_the_layers_of_a_texture_count_together():
    write("a.png", png_file(2048, 2048, zlib.compress(bytes(2049 * 2048))))
    write(
        "a.matershader", "Properties { a (Texture2DArray) } Surface { surface.ao = texture(a, vec3(0)).r; }"
    )
    entry = {"type": "texture", "value": ["a.png"] * 65}
    with pytest.raises(hm.InputError, match="exceeds the limit"):
        hm.render(write("a.material.json", document("a.matershader", a=entry)))


def test_a_long_table_and_usual_macros_are_within_the_limits():
    table = ", ".join(["vec2(0.5, 0.25)"] * 4000)
    macros = "#define TWICE(x) x x\n#define MIX(a, b) (0.5 * ((a) + (b)))\n"
    body = "float f() { float a = 0.0; TWICE(TWICE(TWICE(a = MIX(MIX(a, 1.0), T[1].x);))) return a; }"
    hm.Shader(shader("a", f"{macros}const vec2 T[] = vec2[]({table});\n{body}")).check()
    assert Path("a.matershader").stat().st_size > 60_000
