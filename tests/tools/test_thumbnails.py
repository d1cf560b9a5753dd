"""Thumbnails in bulk: workers, what is redrawn, the caches, and other executors."""

import io
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import PIL.Image
import psutil
import pytest

import horsemat as hm
from helpers import (
    ENDLESS,
    IS_WINDOWS,
    bumps,
    cli,
    document,
    flat,
    not_on_windows,
    script,
    to_linear,
    to_srgb,
    write,
)
from horsemat._tools.thumbnails import batch


def photograph(side, channels, seed=0):
    """Detail at every scale."""
    rng, frequency = (
        np.random.default_rng(seed),
        np.hypot(*np.meshgrid(np.fft.rfftfreq(side), np.fft.fftfreq(side))),
    )
    fields = [
        np.fft.irfft2(np.exp(7j * rng.random(frequency.shape)) / (frequency + 2 / side) ** 1.4)
        for _ in range(2)
    ]
    values = np.dstack([fields[0] + 0.3 * c * fields[1] for c in range(channels)])
    return np.clip(130 + 35 * values / values.std(), 0, 255).astype(np.uint8)


def library(count=14, folder="in"):
    write(f"{folder}/grain.jpg", photograph(512, 3))
    for index in range(count):
        write(
            f"{folder}/m{index}.material.json",
            document(roughness=index / count, **{"albedo": "grain.jpg"} if index % 2 else {}),
        )
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def children(process):
    return psutil.Process(process).children()


def started(*arguments):
    """A run that has drawn something, and has more to do."""
    command = [
        sys.executable,
        "-m",
        "horsemat",
        "render",
        library(150),
        "-o",
        "out",
        "--size",
        "64",
        "-j",
        "2",
    ]
    run = subprocess.Popen(
        [*command, *arguments],
        # A shell's background job ignores Ctrl-C.
        preexec_fn=None if IS_WINDOWS else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    while not any(Path("out").glob("*.png")):
        assert run.poll() is None
        time.sleep(0.005)
    return run


# ---- Workers


def test_pictures_are_the_same_bytes_however_they_are_made():
    hm.thumbnails(library(), "workers", size=48, jobs=2)
    hm.thumbnails("in", "warm", size=48, jobs=1)
    for start in (7, 0):
        hm.thumbnails(
            [f"in/m{index}.material.json" for index in range(start, start + 7)], "here", size=48, cache=False
        )
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        hm.thumbnails(shutil.copytree("in", "moved"), "executor", size=48, executor=executor)
    assert contents("workers") == contents("warm") == contents("here") == contents("executor")


def test_the_forked_workers_of_the_command_draw_what_spawned_ones_do():
    sky = write("sky.png", photograph(32, 3))
    assert (
        cli("render", library(), "-o", "forked", "--size", 48, "-j", 2, "--environment", sky).returncode == 0
    )
    hm.thumbnails("in", "spawned", size=48, jobs=2, environment=sky)
    assert contents("forked") == contents("spawned")


@not_on_windows("it has no fork")
def test_the_command_forks_its_workers():
    run = started()
    commands = {tuple(each.cmdline()) for each in [psutil.Process(run.pid), *children(run.pid)]}
    run.communicate()
    assert len(commands) == 1


@not_on_windows("it has no fork")
def test_a_process_that_has_opened_a_device_does_not_fork():
    code = """
        from horsemat._base.workers import forking
        forking.is_allowed = True
        before = forking.is_possible()
        hm.Renderer().close()
        print(before, forking.is_possible())
    """
    assert script(code, LP_NUM_THREADS="0", MESA_SHADER_CACHE_DISABLE="true").split() == ["True", "False"]


def test_a_script_needs_no_main_guard_and_its_workers_are_kept():
    library()
    code = """
        import psutil
        def workers():
            return [each.pid for each in psutil.Process().children()]
        hm.thumbnails("in/m0.material.json", "small", size=8)
        print(len(workers()), len(hm.thumbnails("in", "out", size=8, jobs=2).outputs))
        first = set(workers())  # one that was still starting when the work ran out has been stopped
        hm.thumbnails("in", "out", size=9, jobs=2)
        print(bool(first) and first <= set(workers()))
    """
    assert script(code).split() == ["0", "14", "True"]


def test_a_shader_that_never_ends_costs_only_its_own_material():
    write("in/endless.matershader", ENDLESS)
    write("in/a.material.json", {"shader": "endless.matershader"})
    library(3)
    report = hm.thumbnails("in", "out", size=1024, view="roughness", time_limit=4, jobs=2)
    assert [(each.code, each.file) for each in report.diagnostics] == [("worker-lost", "in/a.material.json")]
    assert len(report.outputs) == 3 and "time limit" in report.diagnostics[0].message


def test_a_worker_that_is_killed_costs_at_most_one_material():
    run = started()
    children(run.pid)[0].kill()
    lost = run.communicate()[0].count(".material.json: error worker-lost")
    # It may have been killed between writing a picture and reporting that.
    assert lost <= 1 and run.returncode == lost and len(list(Path("out").glob("*.png"))) >= 150 - lost


@pytest.mark.parametrize(
    "is_killed", [pytest.param(False, marks=not_on_windows("test_windows.py has Ctrl-C")), True]
)
def test_a_run_that_is_stopped_leaves_nothing_behind_and_resumes(is_killed):
    run = started()
    workers = children(run.pid)
    run.kill() if is_killed else run.send_signal(signal.SIGINT)
    assert (
        "Traceback" not in run.communicate()[0] and len(workers) == 2
    )  # the workers hold its pipe until they end
    assert {path.suffix for path in Path("out").iterdir()} == {".png"}
    done = len(list(Path("out").iterdir()))
    report = hm.thumbnails("in", "out", size=64)
    assert (len(report.up_to_date), len(report.outputs)) == (done, 150 - done) and done < 150


def test_workers_take_the_gpus_in_turn(monkeypatch):
    devices = [
        hm.Device(index=0, backend="gl", platform="EGL device", name="A"),
        hm.Device(index=1, backend="gl", platform="EGL device", name="B"),
        hm.Device(index=2, backend="gl", platform="EGL device", name="soft", software=True),
        hm.Device(index=3, backend="gl", platform="EGL surfaceless", name="A"),
    ]
    monkeypatch.delenv("HORSEMAT_DEVICE", raising=False)
    monkeypatch.setattr(hm.Renderer, "devices", lambda: devices)
    monkeypatch.setattr(
        batch, "default_renderer", lambda _, index: SimpleNamespace(device=devices[index or 0])
    )
    taken = []
    for number in range(4):
        monkeypatch.setattr(batch.this_worker, "number", number)
        taken.append(batch._open_renderer(None, None).device.name)
    assert taken == ["A", "B", "A", "B"]


# ---- What is redrawn


def test_only_what_changed_is_redrawn():
    def redrawn(**options):
        return sorted(path.stem for path in hm.thumbnails("in", "out", **{"size": 8, **options}).outputs)

    write("in/tint.glsl", "const float TINT = 0.5;")
    write("in/s.matershader", 'Common {\n#include "tint.glsl"\n}\nSurface { surface.albedo = vec3(TINT); }')
    write("in/shaded.material.json", {"shader": "s.matershader"})
    write("in/child.material.json", {"parent": "m0.material.json"})
    everything = ["child", "m0", "m1", "shaded"]
    assert (library(2), redrawn(), redrawn(), redrawn(cache=False)) == ("in", everything, [], everything)
    os.utime("in/grain.jpg", (1, 1))
    write("in/child.material.json", {"parent": "m0.material.json", "metadata": "no pixel changes"})
    assert redrawn() == []
    changes = [
        ("in/grain.jpg", photograph(512, 3, seed=1), ["m1"]),
        ("in/m0.material.json", document(metallic=1), ["child", "m0"]),
        (
            "in/m1.material.json",
            document(roughness=0.5, albedo={"type": "texture", "value": "grain.jpg", "wrap": "clamp"}),
            ["m1"],
        ),
        ("in/tint.glsl", "const float TINT = 0.6;", ["shaded"]),
        ("out/m0.png", Path("out/m0.png").read_bytes()[:-9], ["m0"]),
    ]
    for path, changed, expected in changes:
        write(path, changed)
        assert redrawn() == expected, path
    assert redrawn(force=True) == redrawn(exposure=1) == everything
    for seed in (0, 1):
        assert redrawn(environment=write("sky.png", photograph(16, 3, seed))) == everything


@pytest.mark.parametrize("cache", [False, True])
@not_on_windows("Wine does not count the bytes that are read")
def test_a_texture_is_read_once(cache, monkeypatch):
    def bytes_read():
        return psutil.Process().io_counters().read_chars

    monkeypatch.setenv("HORSEMAT_CACHE_DIR", "cache")
    hm.thumbnails(library(2), "warm-up", size=8, cache=cache)
    noise = write("noisy/noise.png", np.random.default_rng(0).integers(0, 256, (512, 512, 3), np.uint8))
    write("noisy/a.material.json", document(albedo="noise.png"))
    before = bytes_read()
    assert len(hm.thumbnails("noisy", "out", size=8, cache=cache).outputs) == 1
    assert 1 <= (bytes_read() - before) / noise.stat().st_size < 1.5


@pytest.mark.parametrize("cache", [False, True])
@pytest.mark.parametrize("is_put_back", [False, True])
def test_a_texture_that_changes_while_it_is_drawn_leaves_its_thumbnail_out_of_date(
    cache, is_put_back, monkeypatch
):
    def draw_and_change(*arguments):
        image = draw(*arguments)
        write("in/grain.jpg", photograph(512, 3, seed=1))
        return image

    library(2)
    draw = batch.draw
    with monkeypatch.context() as patch:
        patch.setattr(batch, "draw", draw_and_change)
        hm.thumbnails("in/m1.material.json", "out", size=8, cache=cache)
    if is_put_back:
        library(2)
    assert [len(hm.thumbnails("in/m1.material.json", "out", size=8).outputs) for _ in range(2)] == [1, 0]


def test_the_texture_cache_is_by_content_and_survives_damage(monkeypatch):
    monkeypatch.setenv("HORSEMAT_CACHE_DIR", "cache")

    def drawn(name, **options):
        path = shutil.copyfile("in/grain.jpg", name)
        return flat(hm.Material("Unlit", albedo=path), environment=(0, 0, 0), **options).tobytes()

    library(0)
    first = drawn("a.jpg", cache=False)
    assert not Path("cache").exists() and drawn("b.jpg") == drawn("c.jpg") == first
    (entry,) = (path for path in Path("cache").iterdir() if path.stat().st_size > 100)
    for index, damaged in enumerate([entry.read_bytes()[:-1], b"", b"x" + entry.read_bytes()[1:]]):
        write(entry, damaged)
        assert drawn(f"{index}.jpg") == first


def test_the_cache_keeps_to_its_limit_under_two_runs_at_once():
    for index in range(24):
        write(f"in/{index}.png", np.roll(photograph(256, 3), index))
        write(f"in/{index}.material.json", document("Unlit", albedo=f"{index}.png"))
    environment = os.environ | {"HORSEMAT_CACHE_DIR": "cache", "HORSEMAT_CACHE_MB": "1"}
    command = [
        sys.executable,
        "-m",
        "horsemat",
        "render",
        "in",
        "--size",
        "8",
        "-j",
        "1",
        "--environment",
        "white",
        "-o",
    ]
    runs = [subprocess.Popen([*command, name], env=environment) for name in "ab"]
    assert [run.wait() for run in runs] == [0, 0] and contents("a") == contents("b")
    assert 0 < sum(map(len, contents("cache").values())) <= 1 << 20


# ---- Shrinking


def jpeg(texels, **options):
    data = io.BytesIO()
    PIL.Image.fromarray(texels.squeeze()).save(data, "JPEG", **{"quality": 92, **options})
    return write("a.jpg", data.getvalue())


def shown(path, srgb):
    """The map at the 256 texels a side that a small picture shrinks it to."""
    texture = hm.Texture(path, srgb=srgb, transform={"scale": (0.25, 0.25)}, wrap="clamp")
    material = hm.Material(
        **{"albedo" if srgb else "detail_albedo": texture}, **{} if srgb else {"albedo": 0.5}
    )
    return flat(material, view="albedo", hdr=True, size=64, cache=False)[..., :3]


@pytest.mark.parametrize("srgb", [False, True])
@pytest.mark.parametrize(
    ("side", "channels", "options"),
    [
        (1024, 1, {}),
        (512, 1, {"optimize": True}),
        (2048, 3, {"quality": 100}),
        (1024, 3, {"subsampling": "4:2:0", "restart_marker_blocks": 7}),
        (1024, 3, {"subsampling": "4:2:2"}),
        (512, 3, {"subsampling": "4:2:0", "restart_marker_blocks": 1}),
        (512, 3, {"subsampling": "4:2:2"}),
        (1024, 3, {"subsampling": "4:4:4"}),
        (1024, 3, {"progressive": True}),
    ],
)
def test_a_shrunk_jpeg_is_the_average_of_the_whole_one(side, channels, options, srgb):
    path, ratio = jpeg(photograph(side, channels), **options), side // 256
    with PIL.Image.open(path) as file:
        whole = np.asarray(file.convert("RGB"))[: side // 4, : side // 4] / 255
    averaged = (to_linear(whole) if srgb else whole).reshape(64, ratio, 64, ratio, 3).mean((1, 3))
    errors = (to_srgb(shown(path, srgb)) - to_srgb(averaged) if srgb else shown(path, srgb) - averaged) * 255
    assert np.sqrt(np.mean(errors**2)) < 1.43 and abs(errors.mean()) < 0.25  # 45 dB


def test_fine_contrast_in_a_jpeg_is_averaged_in_linear_light():
    stripes = np.where(np.indices((1024, 1024, 3))[1] % 2, 255, 0).astype(np.uint8)
    stripes[:, np.arange(1024) % 8 > 3] = 0
    seen = shown(jpeg(stripes, quality=100), srgb=True)
    assert (seen[:, 2::2].mean(), seen[:, 1::2].mean()) == pytest.approx((0.5, 0), abs=0.01)


def test_a_damaged_jpeg_is_never_shrunk_to_a_picture_that_the_whole_decoder_refuses():
    whole, rng = jpeg(photograph(512, 1)).read_bytes(), np.random.default_rng(0)
    for at in rng.integers(300, len(whole) - 4, 12):
        with pytest.raises(hm.InputError, match="JPEG"):
            shown(write(f"{at}.jpg", whole[:at] + b"\xff\xd9" * (at % 2)), srgb=False)


@pytest.mark.parametrize(("suffix", "tiles"), [("jpg", 1), ("png", 1), ("jpg", 3)])
def test_shrunk_maps_are_within_45_db_of_full_ones(suffix, tiles):
    sources = {"albedo": photograph(1024, 3), "normal": bumps(1024), "roughness": photograph(1024, 1, 1)}
    moved = {"scale": (tiles, tiles)}
    maps = {
        name: hm.Texture(write(f"{name}.{suffix}", each), transform=moved) for name, each in sources.items()
    }
    scene, ball, material = hm.Scene(), hm.Mesh.shape("sphere"), hm.Material(**maps)
    scene.add(ball, material)  # a scene's maps are never shrunk
    options = {
        "size": 128,
        "shape": ball,
        "camera": hm.Camera((0, 0, 4.2)),
        "lights": [hm.DirectionalLight()],
        "environment": (0.3, 0.3, 0.3),
    }
    shrunk, full = hm.render(material, **options), hm.render(scene, **options)
    assert 10 * np.log10(255**2 / np.mean((np.asarray(shrunk, float) - np.asarray(full)) ** 2 + 1e-9)) > 45


def test_the_portable_code_gives_the_same_bytes():
    for index, (suffix, channels) in enumerate([("png", 1), ("png", 3), ("png", 4), ("jpg", 1), ("jpg", 3)]):
        name = write(f"in/{index}.{suffix}", photograph(1024, channels)).name
        write(f"in/{index}.material.json", document(albedo=name, roughness=name))
    for name, variables in (("wide", {}), ("portable", {"HORSEMAT_PORTABLE": "1"})):
        assert (
            cli("render", "in", "-o", name, "--size", 32, "--no-cache", "--hdr", **variables).returncode == 0
        )
    assert contents("wide") == contents("portable")


# ---- More pictures of each


def test_several_sizes_shapes_and_views_in_one_pass_with_a_sheet():
    flags = [
        "--size",
        8,
        "--size",
        "12x6",
        "--shape",
        "cube",
        "--view",
        "albedo",
        "--view",
        "normal",
        "--sheet",
    ]
    assert cli("render", library(1), "-o", "out", *flags).returncode == 0
    names = ["contact-sheet", "m0.12x6.albedo", "m0.12x6.normal", "m0.8.albedo", "m0.8.normal"]
    assert sorted(contents("out")) == [f"{name}.png" for name in names]
    expected = hm.render("in/m0.material.json", size=(12, 6), shape="cube", view="normal")
    assert np.array_equal(hm.Image.open("out/m0.12x6.normal.png"), expected)
    assert "0 images in out, and 5 up to date" in cli("render", "in", "-o", "out", *flags).stdout


def test_turning_the_subject_is_turning_it_in_a_scene():
    scene, angle, options = hm.Scene(), np.radians(30), {"camera": hm.Camera((1, 2, 6)), "size": 48}
    turn = [
        [np.cos(angle), 0, np.sin(angle), 0],
        [0, 1, 0, 0],
        [-np.sin(angle), 0, np.cos(angle), 0],
        [0, 0, 0, 1],
    ]
    scene.add(hm.Mesh.shape("cube"), hm.presets["gold"], turn)
    for lights in (None, [hm.PointLight(position=(3, 3, 3), intensity=40)]):
        turned = hm.render(hm.presets["gold"], shape="cube", turn=30, lights=lights, **options)
        assert (
            np.abs(np.asarray(turned, float) - np.asarray(hm.render(scene, lights=lights, **options))).mean()
            < 0.3
        )


@pytest.mark.parametrize("suffix", ["webp", "png", "gif"])
def test_a_turntable_is_an_animation(suffix):
    options = {"turntable": 5, "size": 24, "shape": "cube", "image_format": suffix}
    (path,) = hm.thumbnails(library(1), "out", **options).outputs
    with PIL.Image.open(path) as file:
        assert (file.n_frames, file.size, file.convert("RGBA").getpixel((0, 0))[3]) == (5, (24, 24), 0)
    assert hm.thumbnails("in", "out", **options).up_to_date == (path,)


# ---- Dask


@pytest.mark.unsanitized
@not_on_windows("under Wine, Dask never finishes setting its clock")
def test_a_dask_cluster_does_every_job_and_outlives_a_worker():
    library(60), write("in/a.mtl", "newmtl x\nmap_Kd grain.jpg"), Path("elsewhere").mkdir()
    code = """
        import os, psutil, subprocess, sys
        from distributed import Client, LocalCluster

        def kill_once(done, total):
            if done == 10:
                psutil.Process(next(iter(client.run(os.getpid).values()))).kill()

        if __name__ == "__main__":
            os.chdir("elsewhere")
            with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as cluster:
                os.chdir("..")
                with Client(cluster) as client:
                    executor = client.get_executor(pure=False)
                    report = hm.thumbnails("in", "dask", size=16, executor=executor, progress=kill_once)
                    print(len(report.outputs + report.up_to_date))  # a job that is run again finds its picture
                    client.run(os.chdir, "/")
                    print(hm.validate("in", executor=executor).diagnostics == hm.validate("in").diagnostics, flush=True)
                flags = ["-o", "converted", "--scheduler", cluster.scheduler_address]
                subprocess.run([sys.executable, "-m", "horsemat", "convert", "in", *flags], check=True)
    """
    assert script(code).split()[:2] == ["61", "True"] and len(hm.Library("converted")) == 61
    hm.thumbnails("in", "local", size=16)
    assert all(
        path.read_bytes() == Path("dask", path.name).read_bytes() for path in Path("local").glob("*.png")
    )


def test_a_job_whose_result_the_executor_mislays_is_run_again():
    class Mislaying(ThreadPoolExecutor):
        def submit(self, function, item):
            self.submit = super().submit
            self.submit(function, item).result()
            mislaid = Future()
            mislaid.set_exception(TypeError("cannot unpack non-iterable object"))
            return mislaid

    library(3)
    with Mislaying(1) as executor:
        report = hm.thumbnails("in", "out", size=16, executor=executor)
    assert report.ok and len(report.outputs + report.up_to_date) == 3


def test_material_files_and_many_other_sources_are_drawn_in_one_run():
    write("in/own.material.json", document("Unlit"))
    for index in range(30):
        write(f"in/{index}.mtl", "newmtl m\nKd 1 0 0")
    report = hm.thumbnails("in", "out", size=8)
    assert report.ok and len(report.outputs) == 31


def test_another_layer_or_another_bloom_is_another_picture():
    def redrawn(layer, **options):
        write(
            "in/m.material.json",
            document(albedo={"type": "texture", "value": ["a.png", "b.png"], "layer": layer}),
        )
        return len(hm.thumbnails("in", "out", size=8, **options).outputs)

    write("in/a.png", bumps(8)), write("in/b.png", bumps(8, 1))
    assert [redrawn(0), redrawn(0), redrawn(1), redrawn(1, bloom=True), redrawn(1, bloom=1)] == [
        1,
        0,
        1,
        1,
        1,
    ]
