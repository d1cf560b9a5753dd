"""Times warm thumbnails of the bundled materials on each backend, in turns: python benchmarks/backends.py"""

import time

import horsemat as hm

renderers, materials = {name: hm.Renderer(name) for name in ("gl", "vulkan")}, list(hm.presets.values())
best = dict.fromkeys(renderers, float("inf"))
for _ in range(4):
    for name, renderer in renderers.items():
        start = time.perf_counter()
        for material in materials:
            renderer.render(material)
        best[name] = min(best[name], 1000 * (time.perf_counter() - start) / len(materials))
print(f"OpenGL {best['gl']:.1f} ms, Vulkan {best['vulkan']:.1f} ms ({best['vulkan'] / best['gl']:.2f} x)")
