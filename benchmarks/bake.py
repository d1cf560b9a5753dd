"""Time and peak memory of baking a solid marble on the torus, and how closely the result draws.

Usage: python benchmarks/bake.py SIZE
"""

import resource
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import horsemat as hm

MARBLE = """
Common {
    #include "Common/Noise.glsl"
}
Surface {
    float noise = fractal_noise(3.0 * v_position);
    float vein = 0.5 + 0.5 * sin(9.0 * (v_position.x + v_position.y) + 14.0 * noise);
    surface.albedo = mix(vec3(0.05, 0.1, 0.12), vec3(0.85, 0.8, 0.7), sqrt(vein));
    surface.roughness = 0.45 - 0.3 * vein;
    surface.normal = vec3(0.15 * sin(30.0 * noise), 0.1 * vein, 1.0);
}
"""


def main() -> None:
    warnings.simplefilter("ignore")  # the torus's UVs run past 1
    with tempfile.TemporaryDirectory() as folder:
        shader = Path(folder, "marble.matershader")
        shader.write_text(MARBLE)
        marble = hm.Material(shader)
        start = time.perf_counter()
        baked = hm.bake(marble, int(sys.argv[1]), mesh="torus")
        seconds = time.perf_counter() - start
        print(f"{seconds:.1f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
        for size in (256, 1024):
            first, second = (
                np.asarray(hm.render(each, shape="torus", size=size, background="#808080"), float)[..., :3]
                for each in (marble, baked)
            )
            print(f"drawn at {size} px: {10 * np.log10(255**2 / ((first - second) ** 2).mean()):.1f} dB")


if __name__ == "__main__":
    main()
