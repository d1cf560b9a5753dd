"""The gallery, diff pages and JupyterLab, in Chromium."""

import html
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import horsemat as hm
from graph_documents import TINTED, tangle
from helpers import HOSTILE, cli, document, mottled, until, write

pytestmark = [
    pytest.mark.unsanitized,
    pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium"),
]

MIXED = '"bg" type="color3" nodename="tinted" /><input name="mix" type="float" value="0.5" />'


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def page(chromium):
    """Whatever a test does, no script may fail or raise an alert."""
    page, faults = chromium.new_page(viewport={"width": 1200, "height": 800}), []
    page.set_default_timeout(30_000)
    page.on("dialog", lambda dialog: (faults.append(dialog.type), dialog.accept()))
    page.on("pageerror", lambda error: page.url.startswith("file:") and faults.append(error))
    page.on(
        "request",
        lambda it: it.url.startswith(("file:", "data:", "blob:", "http://127.0.0.1")) or faults.append(it),
    )
    yield page
    page.close()
    assert not faults


def expect(locator):
    from playwright.sync_api import expect

    return expect(locator)


def assert_pictures_load(page, selector):
    until(
        lambda: page.locator(selector).evaluate_all(
            "all => all.length && all.every(each => each.naturalWidth)"
        )
    )


def test_the_gallery_by_keyboard_and_on_a_phone(page):
    write("in/metals/café #1 100%.material.json", document(metallic=1))
    write("in/metals/typo.material.json", document(roughnes=1))
    write(f"in/{HOSTILE}.material.json", document("Unlit") | {"name": "</script>" + HOSTILE})
    write("in/wood/oak.material.json", document(roughness=0.75))
    result = cli("gallery", Path("in").absolute(), "-o", "site", "--title", HOSTILE, "--size", 300)
    assert result.returncode == 1 and result.stdout.count("unknown-parameter") == 1
    assert str(Path.cwd()) not in Path("site/index.html").read_text("utf-8")
    page.goto(Path("site").rename("moved").absolute().as_uri() + "/index.html")
    expect(page.locator("h1")).to_have_text(HOSTILE)
    expect(page.locator(".card").first).to_have_text(HOSTILE)
    assert_pictures_load(page, ".card img")

    page.keyboard.type("/META\n")
    expect(page.locator("#count")).to_have_text("2 materials")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("dialog .problems")).to_contain_text('did you mean "roughness"')
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#heading")).to_have_text("metals/café #1 100%")
    assert_pictures_load(page, "dialog img")
    page.keyboard.press("Escape")
    expect(page.locator(".card").first).to_be_focused()

    page.fill("#search", "")
    page.select_option("#state", "fine")
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.locator(".card").first.click()
    expect(page.locator("td").first).to_have_text("</script>" + HOSTILE)
    assert page.evaluate("[document.documentElement, detail].every(each => each.scrollWidth <= 360)")


def test_the_gallery_finds_what_a_library_does(page):
    hm.convert([hm.presets[name] for name in ("brass", "brick", "copper", "gold", "jade")], "in")
    hm.presets["gold"].instance(roughness=0.17).save("in/gilt.material.json")
    hm.Material(metadata={"tags": ["Béton"]}).save("in/plain.material.json")
    library = hm.Library("in")
    page.goto(hm.gallery("in", "site", size=16).outputs[0].absolute().as_uri())

    def shown():
        return page.locator("#grid .card").evaluate_all("all => all.map(each => each.title)")

    page.fill("#search", "beton")
    assert shown() == library.find("beton") == ["plain"]
    page.fill("#search", "")
    page.check("#duplicates")
    assert [shown()] == library.duplicates() == [["gilt", "gold"]]
    page.uncheck("#duplicates")
    page.fill("#color", "#30a060")
    assert shown() == library.find(color="#30a060")
    page.click("#grid [title=copper]")
    page.click("#like")
    assert shown() == library.find(like="copper")
    page.click("#order")
    assert shown() == list(library)


def test_a_large_gallery_makes_only_the_cards_in_view(page):
    write("in/m.material.json", document("Unlit"))
    text = hm.gallery("in", "site").outputs[0].read_text()
    before, entry, after = text.partition(text.split('"materials":[')[1].split('],"problems":[]}<')[0])
    many = ",".join(json.dumps(json.loads(entry) | {"key": f"m{index}"}) for index in range(5000))
    page.goto(write("site/index.html", before + many + after).absolute().as_uri())
    expect(page.locator("#count")).to_have_text("5,000 materials")
    first = page.locator(".card").count()
    page.locator("#end").scroll_into_view_if_needed()
    until(lambda: page.locator(".card").count() > first)
    page.fill("#search", "m4999")
    assert first < 300 and page.locator(".card").all_inner_texts() == ["m4999"]


def test_the_gallery_of_the_corpus(page, shared):
    hm.convert(shared / "corpus/texture-sets", "library")
    report = hm.gallery("library", "site", size=300)
    page.goto(report.outputs[0].absolute().as_uri())
    assert page.locator(".card img").count() == report.file_count > 0
    page.locator(".card").first.click()
    assert_pictures_load(page, "dialog img")


def node(page, name):
    return page.locator(".hm-node", has=page.get_by_text(name, exact=True).and_(page.locator(".hm-name")))


def test_the_gallery_shows_graphs(page):
    pytest.importorskip("MaterialX")
    (
        write("in/folds.mtlx", TINTED),
        write("in/large.mtlx", tangle(200)),
        write("in/plain.material.json", document()),
    )
    noisy = TINTED.replace("<constant", "<noise2d").replace("</constant", "</noise2d")
    noisy = noisy.replace('name="value" type="color3"', 'name="amplitude" type="vector3"')
    hm.convert(
        write("noisy.mtlx", noisy.replace('"bg" type="color3" nodename="tinted" />', MIXED)), "in/converted"
    )
    (converted,) = Path("in/converted").rglob("*.material.json")
    material = hm.load(converted)
    material["amount"] = 0.25
    graph = material.metadata["materialx"]
    graph["document"] = graph["document"].replace('"blue"', f'"{HOSTILE}"')
    material.save()
    page.goto(hm.gallery("in", "site", size=32).outputs[0].absolute().as_uri())

    page.locator(".card").first.click()
    node(page, "amount").click()
    expect(page.locator("#node td")).to_have_text("0.25")
    for key in ("ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#node b")).to_have_text(f"pattern/{HOSTILE}")
    assert not page.locator("#graph img").count()
    page.keyboard.press("Escape")
    expect(page.locator("#node")).to_contain_text("Pick a node")

    for count in (0, 7, 202):
        page.click("#after")
        expect(page.locator(".hm-node")).to_have_count(count)
    page.get_by_label("Pick a node").select_option(label="n3 (constant)")
    page.locator(".hm-viewport").scroll_into_view_if_needed()
    expect(node(page, "n3")).to_be_in_viewport()
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("detail.scrollWidth <= 360")


def test_a_gallery_replaces_only_its_own_page():
    write("in/m.material.json", document("Unlit"))
    write("site/index.html", "mine")
    assert cli("gallery", "in", "-o", "site").returncode == 2 and os.listdir("site") == ["index.html"]  # noqa: PTH208
    hm.gallery("in", "site", force=True)
    assert len(hm.gallery("in", "site").outputs) == 1


def test_a_name_in_a_diff_is_text(page):
    for folder, value in {"old": 0, "new": 1}.items():
        write(f"{folder}/{HOSTILE}.material.json", document(metallic=value))
    hm.diff("old", "new").save("diff.html")
    page.goto(Path("diff.html").absolute().as_uri())
    expect(page.locator("body")).to_contain_text(HOSTILE)


@pytest.fixture
def lab():
    """The address of a JupyterLab that serves the working folder, and keeps its settings there."""
    home = Path(".jupyter").absolute()
    folders = {
        name: str(home)
        for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    }
    flags = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--LabApp.news_url=None"]
    flags += [
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    with subprocess.Popen([sys.executable, "-m", "jupyterlab", *flags], env=os.environ | folders) as server:
        try:
            facts = json.loads(
                until(lambda: "".join(each.read_text() for each in home.glob("jpserver-*.json")))
            )
            yield lambda name: f"{facts['url']}doc/tree/{name}?token={facts['token']}"
        finally:
            server.terminate()


def run_cells(page, lab, cells):
    import nbformat.v4

    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    page.set_default_timeout(120_000)
    page.add_locator_handler(page.get_by_role("button", name="Select Kernel"), lambda button: button.click())
    page.goto(lab(write("edit.ipynb", notebook).name))
    expect(page.get_by_text("(ipykernel) | Idle")).to_be_visible(timeout=120_000)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()


def preview(page):
    assert_pictures_load(page, ".hm-preview")
    script = "async each => [...new Uint8Array(await (await fetch(each.src)).arrayBuffer())]"
    return page.locator(".hm-preview").evaluate(script)


def drag(thing, *stops):
    thing.scroll_into_view_if_needed()
    thing.hover()
    place, mouse = thing.bounding_box(), thing.page.mouse
    mouse.down()
    for stop in stops:
        mouse.move(place["x"] + place["width"] / 2 + stop, place["y"] + place["height"] / 2, steps=4)
    mouse.up()


def test_editing_in_jupyterlab(page, lab):
    hm.Material(name=HOSTILE, albedo=(0.95, 0.64, 0.54), metallic=1, roughness=0.15).save(
        "copper.material.json"
    )
    cells = [
        'import horsemat as hm\nhm.load("copper.material.json")',
        'hm.edit("copper.material.json", shape="shaderball")',
    ]
    page.set_viewport_size({"width": 1100, "height": 1100})
    run_cells(page, lab, cells)
    expect(page.locator(".jp-RenderedHTML b")).to_have_text(HOSTILE)

    first = preview(page)
    drag(page.locator(".hm-for-roughness .noUi-handle"), 20, 50, 90)
    until(lambda: preview(page) != first)
    page.get_by_role("button", name="Undo").click()
    until(lambda: preview(page) == first)
    expect(page.locator(".hm-editor").get_by_role("button", name="Undo")).to_be_disabled()

    large = write("large.png", mottled(150, 110, 70, size=(2300, 2300)))
    assert large.stat().st_size > 4 << 20  # so that it goes in pieces
    page.locator(".hm-for-albedo input[type=file]").set_input_files(large)
    until(lambda: preview(page) != first)
    second = preview(page)
    drag(page.locator(".hm-preview"), 30)
    until(lambda: preview(page) != second)
    page.locator(".hm-editor").get_by_role("button", name="Save").click()
    until(lambda: "texture" in Path("copper.material.json").read_text())
    assert hm.validate("copper.material.json").ok
    assert np.array_equal(
        hm.Image.open(hm.load("copper.material.json")["albedo"].source), hm.Image.open(large)
    )


@pytest.mark.slow
def test_editing_a_graph_in_jupyterlab(page, lab):
    def middle():
        return np.asarray(PIL.Image.open(io.BytesIO(bytes(preview(page)))))[128, 128, :3].tolist()

    pytest.importorskip("MaterialX")
    text = TINTED.replace('"blue"', f'"{html.escape(HOSTILE)}"').replace("How much", "$How$ much")
    text = text.replace(
        'uimin="0" uimax="1"', 'uimin="-0.0004" uimax="1.5"'
    )  # the value is between two steps
    write("m.mtlx", text)
    page.set_viewport_size({"width": 1100, "height": 1100})
    run_cells(
        page, lab, ['import horsemat as hm\nhm.edit("m.mtlx", shape="plane", tone_map="none", size=256)']
    )
    until(lambda: middle() == [255, 0, 0])
    expect(page.locator(".hm-for-amount > .widget-label")).to_have_text("$How$ much")
    node(page, "tint").click()  # whatever the sliders have sent has arrived by the time that this shows
    expect(page.locator(".hm-title b")).to_have_text("tint")
    expect(page.locator(".hm-editor").get_by_role("button", name="Undo")).to_be_disabled()
    page.keyboard.press("Escape")
    expect(page.locator(".hm-picked")).to_be_hidden()
    drag(page.locator(".hm-for-amount .noUi-handle"), -40, -150, -400)
    until(lambda: middle() == [0, 0, 0])

    node(page, HOSTILE).click()
    until(lambda: middle() == [0, 0, 255])
    expect(page.locator(".hm-title b")).to_have_text(HOSTILE)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator(".hm-title b")).to_have_text("blend")
    until(lambda: middle() == [0, 0, 0])
    drag(page.locator(".hm-input-mix .noUi-handle"), 40, 400)
    until(lambda: middle() == [0, 0, 255])
    page.get_by_role("button", name="Whole material").click()
    expect(page.locator(".hm-node[aria-pressed=true]")).to_have_count(0)

    page.locator(".hm-editor").get_by_role("button", name="Save").click()
    until(lambda: Path("m.mtlx").read_text() != text)
    added = '      <input name="mix" type="float" value="1" />\n    </mix>'
    assert Path("m.mtlx").read_text() == text.replace('"1.00"', '"-0.0004"').replace("    </mix>", added)
