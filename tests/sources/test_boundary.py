"""A batch command reads only inside its sources."""

import base64
import shutil
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import horsemat as hm
from helpers import archive, cli, codes, document, texel, write

SECRET = (10, 200, 30)

MATERIALX = """<materialx version="1.39" xmlns:xi="http://www.w3.org/2001/XInclude">{}
  <standard_surface name="s" type="surfaceshader"><input name="base_color" type="color3" nodename="i"/>
  </standard_surface></materialx>"""
IMAGE = '<image name="i" type="color3"><input name="file" type="filename" value="{}"/></image>'
USD = """#usda 1.0
def Material "m" {{
    token outputs:surface.connect = </m/s.outputs:surface>
    def Shader "s" {{
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor.connect = </m/t.outputs:rgb>
        token outputs:surface
    }}
    def Shader "t" {{
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @{}@
        float3 outputs:rgb
    }}
}}"""
SHADER = 'Common {{\n#include "{}"\n}}\nSurface {{ surface.albedo = tint(); }}'


def textured_gltf(**members):
    return {
        "asset": {"version": "2.0"},
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        **members,
    }


def gltf_with_buffer(path):
    size = Path("private/photo.png").stat().st_size
    return textured_gltf(
        images=[{"bufferView": 0, "mimeType": "image/png"}],
        bufferViews=[{"buffer": 0, "byteLength": size}],
        buffers=[{"uri": path, "byteLength": size}],
    )


# Each gives the private file that it names, and the files of a download that names it by some path.
REFERENCES = {
    "mtl": ("photo.png", lambda path: {"a.mtl": f"newmtl m\nmap_Kd {path}"}),
    "gltf": ("photo.png", lambda path: {"a.gltf": textured_gltf(images=[{"uri": path}])}),
    "buffer": ("photo.png", lambda path: {"a.gltf": gltf_with_buffer(path)}),
    "materialx": ("photo.png", lambda path: {"a.mtlx": MATERIALX.format(IMAGE.format(path))}),
    "xml include": ("i.mtlx", lambda path: {"a.mtlx": MATERIALX.format(f'<xi:include href="{path}"/>')}),
    "usd": ("photo.png", lambda path: {"a.usda": USD.format(path)}),
    "sublayer": ("l.usda", lambda path: {"a.usda": f"#usda 1.0\n(subLayers = [@{path}@])"}),
    "reference": ("l.usda", lambda path: {"a.usda": f'#usda 1.0\ndef "m" (references = @{path}@</m>) {{}}'}),
    "expression": (
        "l.usda",
        lambda path: {
            "a.usda": f'#usda 1.0\n(\nexpressionVariables = {{string P = "{path}"}}\nsubLayers = [@`"${{P}}"`@]\n)'
        },
    ),
    "texture": ("photo.png", lambda path: {"a.material.json": document(albedo=path)}),
    "parent": ("p.material.json", lambda path: {"a.material.json": {"parent": path}}),
    "shader": ("s.matershader", lambda path: {"a.material.json": {"shader": path}}),
    "include": (
        "t.glsl",
        lambda path: {"a.material.json": {"shader": "a.matershader"}, "a.matershader": SHADER.format(path)},
    ),
}


@pytest.fixture(autouse=True)
def private(in_a_fresh_folder):
    photo = write("private/photo.png", texel(*SECRET)).absolute()
    write("private/i.mtlx", f'<materialx version="1.39">{IMAGE.format(photo)}</materialx>')
    write("private/l.usda", USD.format(photo))
    write("private/p.material.json", document(albedo=str(photo)))
    write("private/t.glsl", "vec3 tint() { return vec3(0, 1, 0); } // secret")
    write("private/s.matershader", SHADER.format(Path("private/t.glsl").absolute()))
    Path("download").mkdir()


def spelled(name, spelling):
    if spelling == "link":
        link = Path("download/.linked", name)
        link.parent.mkdir()
        link.symlink_to(f"../../private/{name}")
        return f".linked/{name}"
    if spelling == "linked folder":
        Path("download/.linked").symlink_to("../private")
        return f".linked/{name}"
    return f"../private/{name}" if spelling == "relative" else Path("private", name).absolute().as_posix()


def has_leaked(folder):
    secrets = Path("private/photo.png").read_bytes(), b"secret"
    return any(
        each in file.read_bytes() for file in Path(folder).rglob("*") if file.is_file() for each in secrets
    )


@pytest.mark.parametrize("spelling", ["relative", "absolute", "link", "linked folder"])
@pytest.mark.parametrize("kind", REFERENCES)
def test_a_file_outside_is_an_error_until_it_is_allowed(kind, spelling):
    name, make = REFERENCES[kind]
    for file, contents in make(spelled(name, spelling)).items():
        write(f"download/{file}", contents)
    for report in hm.convert("download", "out"), hm.validate("download", fast=True):
        (error,) = (each for each in report.errors if each.code == "outside-sources")
        assert name in error.message
        assert error.hint.endswith('--allow "private"')
    assert not has_leaked("out")
    assert hm.convert("download", "out", allow="private").ok
    assert has_leaked("out")


@pytest.mark.parametrize("kind", ["mtl", "texture"])
@pytest.mark.parametrize(
    "command",
    [
        ["render", "download", "-o", "out", "--size", 16, "--missing-texture", "magenta"],
        ["gallery", "download", "-o", "out", "--size", 16],
        ["diff", "download", "download", "--fast"],
        ["compile", "--materials", "download", "-o", "out", "--target", "c-header"],
    ],
    ids=lambda command: command[0],
)
def test_every_command_keeps_to_the_boundary(command, kind):
    for file, contents in REFERENCES[kind][1]("../private/photo.png").items():
        write(f"download/{file}", contents)
    result = cli(*command)
    assert result.returncode
    assert '--allow "private"' in result.stdout
    for picture in (*Path("out").rglob("*.png"), *Path("out").rglob("*.webp")):
        red, green, blue = np.asarray(PIL.Image.open(picture).convert("RGB"), int).T
        assert not (green > red + blue + 60).any()
    assert cli(*command, "--allow", "private").returncode == 0


def test_a_shader_that_is_named_keeps_to_its_folder():
    write("download/a.matershader", SHADER.format("../private/t.glsl"))
    assert "outside-sources" in codes(hm.validate("download/a.matershader"))
    assert "outside-sources" in codes(hm.compile_shaders("download", "out", target="glsl"))
    assert hm.compile_shaders("download", "out", target="glsl", include_paths=["private"]).ok


@pytest.mark.parametrize("name", ["photo.png", "l.usda", "p.material.json", ""])
def test_a_link_that_the_walk_meets_is_reported(name):
    write("download/own.mtl", "newmtl m")
    Path("download", name or "folder").symlink_to(f"../private/{name}")
    report = hm.convert("download", "out")
    assert [each.code for each in report.errors] == ["outside-sources"]
    assert list(hm.Library("out")) == ["own/m"]


def test_a_step_up_from_a_link_is_judged_and_read_as_the_same_file():
    """By its text the path leads to the private photo, and by the link to a harmless one."""
    write("download/a/b/c/keep", "")
    write("download/a/private/photo.png", texel(1, 2, 3))
    Path("download/.deep").symlink_to("a/b/c")
    write("download/a.mtl", "newmtl m\nmap_Kd .deep/../../private/photo.png")
    write("download/b.material.json", document(albedo=".deep/../../private/photo.png"))
    assert hm.convert("download", "out").ok
    assert not has_leaked("out")


def test_nothing_in_a_source_widens_the_boundary():
    write("private/horsemat.toml", "")
    write("private/schema.json", {})
    write("download/models/a.mtl", "newmtl m\nmap_Kd ../textures/photo.png")
    Path("download/textures").symlink_to("../private")
    assert "outside-sources" in codes(hm.convert("download/models/a.mtl", "out"))
    write("other/horsemat.toml", 'schema = "../private/schema.json"')
    write("other/a.material.json", document())
    assert codes(hm.validate("other")) == ["outside-sources"]
    assert hm.validate("other", config="other/horsemat.toml").ok


def test_an_archive_sees_nothing_outside_itself():
    source = archive({"a.mtl": f"newmtl m\nmap_Kd {Path('private/photo.png').absolute()}"})
    assert "missing-texture" in codes(hm.convert(source, "out", allow="private"))
    assert not has_leaked("out")
    (picture,) = hm.thumbnails(source, "thumbs", missing_texture="magenta", view="albedo", size=9).outputs
    assert PIL.Image.open(picture).getpixel((4, 4))[1] < 50


def test_what_a_user_gives_is_inside():
    shutil.copytree("private", "kit/Textures")
    write("kit/models/a.mtl", "newmtl m\nmap_Kd ../Textures/photo.png")
    assert hm.validate("kit/models/a.mtl", fast=True).ok, "the usual folders beside a named file"
    assert not hm.validate("kit/models", fast=True).ok
    assert hm.validate("kit/models", root="kit", fast=True).ok
    assert hm.validate(["kit/models", "kit/Textures/photo.png"], fast=True).ok
    write("kit/horsemat.toml", "")
    assert hm.validate("kit/models", fast=True).ok, "the library's root"
    Path("link").symlink_to("kit")
    assert hm.validate("link/models", fast=True).ok
    with pytest.raises(hm.UsageError, match="cannot allow absent"):
        hm.validate("kit", allow="absent")


@pytest.mark.parametrize("kind", ["mtl", "gltf", "buffer", "materialx", "xml include", "usd", "sublayer"])
def test_loading_a_download_is_confined_too(kind):
    name, make = REFERENCES[kind]
    (path,) = (write(f"download/{file}", text) for file, text in make(spelled(name, "relative")).items())
    with pytest.raises(hm.InputError, match="outside-sources"):
        hm.load(path)
    with pytest.raises(hm.InputError, match="outside-sources"):
        list(hm.Library("download").values())
    assert (
        tuple(np.asarray(hm.render(hm.load(path, allow="private"), size=8, view="albedo"))[4, 4, :3])
        == SECRET
    )
    assert hm.convert(hm.Library("download", allow="private"), "out").ok
    assert has_leaked("out")


def test_editing_a_graph_is_confined_too():
    path = write("download/a.mtlx", MATERIALX.format('<xi:include href="../private/i.mtlx"/>'))
    with pytest.raises(hm.InputError, match="outside-sources"):
        hm.edit(path, size=8)
    hm.edit(path, allow="private", size=8).close()


def test_loading_a_model_is_confined_too():
    write("private/v.bin", np.float32([0, 0, 0, 1, 0, 0, 0, 1, 0]).tobytes())
    model = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "../private/v.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    path = write("download/a.gltf", model)
    for load in hm.Scene.load, hm.Mesh.load:
        with pytest.raises(hm.InputError, match="outside-sources"):
            load(path)
        load(path, allow="private")


def test_an_imported_material_takes_any_texture_that_the_program_gives_it():
    material = hm.load(write("download/a.mtl", "newmtl m\nKd 1 0 0"))
    material["albedo"] = "private/photo.png"
    assert tuple(np.asarray(hm.render(material, size=8, view="albedo"))[4, 4, :3]) == SECRET


def test_a_program_may_load_a_material_file_that_names_any_file():
    write("download/a.material.json", document(albedo="../private/photo.png"))
    assert hm.thumbnails(hm.load("download/a.material.json"), "out", size=8).ok
    assert not hm.thumbnails(hm.Library("download"), "out", size=8).ok


def test_a_hint_never_names_a_file_outside():
    write("download/a.material.json", document(albedo="../private/foto.png"))
    write("download/a.matershader", SHADER.format("../private/u.glsl"))
    assert not any("did you mean" in (each.hint or "") for each in hm.validate("download").errors)


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("wood.tga", b"secret notes"),
        ("wood.hdr", b"#?secret notes"),
        ("wood.bmp", b"BM secret notes"),
        ("wood.png", b"\x89PNG\r\n\x1a\nsecret notes" + base64.b16decode("49454E44AE426082")),
        ("wood.jpg", b"\xff\xd8\xffsecret notes\xff\xd9"),
    ],
)
@pytest.mark.parametrize("to", ["horsemat", "glb", "mtl"])
def test_only_what_decodes_is_copied(name, contents, to):
    write(f"download/{name}", contents)
    write("download/a.mtl", f"newmtl m\nmap_Kd {name}")
    assert "unreadable-image" in codes(hm.convert("download", "out", to=to))
    assert not has_leaked("out")
