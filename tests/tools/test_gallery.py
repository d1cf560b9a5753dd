"""What a gallery writes and removes, and what shared outputs say of where a library lies."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

import horsemat as hm
from helpers import archive, cli, document, gltf, mottled, texel, write


def page_data(folder):
    return json.loads(
        re.search(r'id="data">(.*?)</script>', Path(folder, "index.html").read_text("utf-8"))[1]
    )


def test_only_pictures_that_it_drew_and_no_longer_shows_are_removed():
    for key in ("public", "secret/deep/unreleased", "kept/gone"):
        write(f"lib/{key}.material.json", document("Unlit"))
    first = hm.gallery("lib", "site", size=16)
    mine = write("site/pictures/kept/mine.webp", texel(1, 2, 3))
    elsewhere = hm.thumbnails("lib", "thumbs", size=8, image_format="webp").outputs
    Path("site/pictures/link").symlink_to("../../thumbs")
    shutil.rmtree("lib/secret"), shutil.rmtree("lib/kept")
    second = hm.gallery("lib", "site", size=24)
    assert set(second.removed) == set(first.outputs[1:]) - set(second.up_to_date)
    assert Path("site/pictures/public.16.webp") in second.removed
    assert not any(each.exists() for each in [*second.removed, Path("site/pictures/secret")])
    assert all(each.exists() for each in [mine, *elsewhere, *second.outputs, *second.up_to_date])


@pytest.mark.parametrize("site", ["lib/site", "lib"])
def test_a_gallery_inside_its_source_lists_all_that_it_draws_and_not_itself(site):
    write("lib/plain.material.json", document("Unlit")), write("lib/chair.mtl", "newmtl seat\nKd 1 0 0")
    write("lib/rock_color.png", mottled(150, 100, 50)), write("lib/rock_roughness.png", mottled(99))
    first, second = (hm.gallery("lib", site, size=8) for _ in range(2))
    assert [each["key"] for each in page_data(site)["materials"] if each["stem"]] == [
        "plain",
        "chair/seat",
        "rock",
    ]
    assert second.diagnostics == first.diagnostics and len(second.outputs) == 1 and not second.removed


def test_force_overwrites_no_source():
    texture = write("in/pictures/a/m.albedo.webp", mottled(1, 2, 3))
    source = gltf({"name": "m", "emissiveTexture": {"index": 0}}, "pictures/a/m.albedo.webp")
    Path("site").mkdir(), Path("site/index.html").symlink_to(source.absolute())
    before = texture.read_bytes(), source.read_bytes()
    for site in ("in", "site"):
        with pytest.raises(hm.InputError, match="never overwritten"):
            hm.gallery("in", site, size=8, force=True)
    assert (texture.read_bytes(), source.read_bytes()) == before


@pytest.mark.parametrize("spelling", ["absolute", "upward", "from above"])
def test_shared_outputs_do_not_say_where_a_library_lies(spelling, monkeypatch):
    top = Path.cwd()
    home = top / "users/alice"
    at_home = {"HOME": str(home), "USERPROFILE": str(home)}
    new, old = home / "my work/new", home / "my work/old"
    outside = write(home / "other things/t.png", texel(9))
    textures = {
        "missing": "gone.png",
        "outside": "../../other things/t.png",
        "home": "../../../alice/other things/t.png",
        "absolute": str(outside),
        "windows": "C:\\Users\\alice\\My Maps\\t.png",
        "damaged": write(new / "cut.png", outside.read_bytes()[:40]).name,
    }
    for name, path in textures.items():
        write(new / f"{name}.material.json", document(albedo=path))
        write(new / f"{name}_mtl.mtl", f"newmtl m\nmap_Kd {path}")
    write(home / "p.material.json", document())
    write(new / "child.material.json", {"parent": "../../p.material.json"})
    (
        write(new / "s.matershader", 'Common {\n#include "i.glsl"\n}\nSurface { }'),
        write(new / "i.glsl", "wrong"),
    )
    write(new / "custom.material.json", {"shader": "s.matershader"})
    write(new / "lost.material.json", {"shader": "gone/s.matershader"})
    archive({"a.mtl": "newmtl m\nmap_Kd gone.png", "b_color.png": "no"}).rename(new / "pack.zip")
    write(old / "custom.material.json", document())
    here = top / ("users" if spelling == "from above" else "elsewhere")
    here.mkdir(exist_ok=True), monkeypatch.chdir(here)
    old, new = (each if spelling == "absolute" else os.path.relpath(each) for each in (old, new))
    cli("gallery", new, "-o", "site", "--size", 8, **at_home)
    outputs = [
        cli("diff", old, new, "-o", "d.html", "--size", 8, "--format", "json", **at_home).stdout,
        *(cli("list", new, "--format", form, **at_home).stdout for form in ("text", "csv", "json")),
        json.dumps(page_data("site")),
        Path("d.html").read_text("utf-8"),
    ]
    above = re.escape(top.parent.as_posix()).replace("/", r"[/\\]+")
    for text in outputs:
        assert "gone.png" in text
        assert (
            re.findall(
                rf".{{0,70}}(?:alice|my work|{top.name}|{above}|horsemat-).{{0,30}}",
                text,
            )
            == []
        )


def test_nothing_in_the_site_names_a_removed_material():
    write("own/public.material.json", document())
    secret = write("own/unreleased.material.json", document())
    hm.gallery("own", "shown", size=16)
    secret.unlink()
    hm.gallery("own", "shown", size=16)
    files = [path for path in Path("shown").rglob("*") if path.is_file()]
    assert not any(b"unreleased" in bytes(path) + path.read_bytes() for path in files)
