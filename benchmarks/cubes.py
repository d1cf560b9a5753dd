"""Times a frame of many cubes in 100 materials, at 256 px: python benchmarks/cubes.py

With pygfx installed, it times that too, with separate objects and instanced by hand.
"""

import importlib.util
import time
from collections.abc import Callable

import numpy as np

import horsemat as hm

MATERIALS = 100


def best_of(draw: Callable[[], object], frames: int = 12) -> float:
    """In milliseconds."""

    def once() -> float:
        start = time.perf_counter()
        draw()
        return 1000 * (time.perf_counter() - start)

    return min(once() for _ in range(frames))


def transforms(count: int) -> np.ndarray:
    """Of cubes that span -1..1, onto a shuffled grid that fills the picture; by material."""
    across = round(count**0.5)
    cells = np.random.default_rng(0).permutation(across * across)[: count // MATERIALS * MATERIALS]
    matrices = np.tile(np.diag([0.6 / across] * 3 + [1]), (len(cells), 1, 1))
    matrices[:, :2, 3] = (2 * np.stack(np.divmod(cells, across), 1) + 1) / across - 1
    return matrices[: len(cells) // MATERIALS * MATERIALS].reshape(MATERIALS, -1, 4, 4)


def with_horsemat(count: int, **options: object) -> float:
    scene, cube, rng = hm.Scene(), hm.Mesh.shape("cube"), np.random.default_rng(1)
    for own in transforms(count):
        material = hm.Material(albedo=rng.random(3), roughness=rng.random())
        for matrix in own:
            scene.add(cube, material, matrix)
    options |= {"camera": hm.Camera((0, 0, 4.2)), "lights": [hm.DirectionalLight()]}
    return best_of(lambda: hm.render(scene, **options))


def with_pygfx(count: int, is_instanced: bool) -> float:
    import pygfx
    from rendercanvas.offscreen import RenderCanvas

    scene, cube, rng = pygfx.Scene(), pygfx.box_geometry(2, 2, 2), np.random.default_rng(1)
    for own in transforms(count):
        material = pygfx.MeshStandardMaterial(
            color=tuple(rng.random(3)), roughness=rng.random(), side="front"
        )
        if is_instanced:
            scene.add(together := pygfx.InstancedMesh(cube, material, len(own)))
        for index, matrix in enumerate(own):
            if is_instanced:
                together.set_matrix_at(index, matrix)
            else:
                scene.add(alone := pygfx.Mesh(cube, material))
                alone.local.matrix = matrix
    camera, light = pygfx.PerspectiveCamera(30, 1), pygfx.DirectionalLight()
    camera.local.z = light.local.z = 4.2
    canvas = RenderCanvas(size=(256, 256), pixel_ratio=1)
    renderer = pygfx.WgpuRenderer(canvas, ppaa="none", pixel_filter="linear")
    canvas.request_draw(lambda: renderer.render(scene.add(light), camera))
    return best_of(canvas.draw, 6)


if __name__ == "__main__":
    ours = with_horsemat(10_000)
    print(f"10,000 cubes: {ours:.1f} ms")
    others = {
        "with no batching": with_horsemat(10_000, batching="none"),
        "100,000 cubes": with_horsemat(100_000),
    }
    if importlib.util.find_spec("pygfx"):
        others |= {"pygfx": with_pygfx(10_000, False), "pygfx, instanced": with_pygfx(10_000, True)}
    for name, each in others.items():
        print(f"{name}: {each:.1f} ms ({each / ours:.1f} x)")
