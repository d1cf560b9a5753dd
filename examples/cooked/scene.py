"""The code that both renderers share: reading a cooked folder, the sphere, the camera, and saving images."""

import argparse
import json
import struct
from pathlib import Path

import numpy as np
import PIL.Image

EYE, FOV, NEAR, FAR = (0, 0, 4.2), np.radians(30), 1, 10


class Cooked:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.manifest = json.loads(self.read("manifest.json"))
        if self.manifest["version"] != 1:
            raise SystemExit("this example reads only version 1 of the manifest")

    def read(self, file):
        return (self.folder / file).read_bytes()

    def levels(self, file):
        """Yield the width, the height and the bytes of each level of a KTX2 file."""
        texture, data = self.manifest["textures"][file], self.read(file)
        if texture["kind"] != "2d" or not file.endswith(".ktx2"):
            raise SystemExit(f"{file}: this example reads only 2D textures in KTX2 files")
        for level in range(texture["levels"]):
            start, size = struct.unpack_from("<2Q", data, 80 + 24 * level)
            width, height = (max(texture[side] >> level, 1) for side in ("width", "height"))
            yield width, height, data[start : start + size]

    def frame_block(self, clip_from_opengl):
        """Pack the hm_Frame block. `clip_from_opengl` converts OpenGL's clip space to that of the renderer's API."""
        focal, depth = 1 / np.tan(FOV / 2), NEAR - FAR
        projection = np.diag([focal, focal, (FAR + NEAR) / depth, 0])
        projection[2, 3], projection[3, 2] = 2 * FAR * NEAR / depth, -1
        view = np.eye(4)
        view[:3, 3] = np.negative(EYE)
        lighting = self.manifest["lighting"]
        dark = {"direction": (0, -1, 0), "color": (0, 0, 0), "intensity": 0}
        return pack(
            self.manifest["frame"]["frame_block"],
            hm_clip_from_world=(clip_from_opengl @ projection @ view).T,
            hm_screen_from_world=(projection @ view).T,
            hm_camera_position=EYE,
            hm_environment_turn=(1, 0),
            hm_environment_intensity=lighting["environment_intensity"],
            hm_light_count=len(lighting["lights"]),
            hm_lights=[directional_light(each) for each in lighting["lights"] or [dark]],
        )

    def object_block(self):
        normal_matrix = np.eye(3, 4)
        normal_matrix[0, 3] = 1  # the transform does not mirror
        block = self.manifest["frame"]["object_block"]
        return pack(block, hm_world_from_object=np.eye(4), hm_normal_matrix=normal_matrix)


def pack(block, **values):
    """Return a uniform block with these values at the manifest's offsets. The other members are zero."""
    data = bytearray(block["size"])
    for member in block["members"]:
        if member["name"] in values:
            value = np.asarray(values[member["name"]], "<i4" if member["type"] == "int" else "<f4").tobytes()
            data[member["offset"] : member["offset"] + len(value)] = value
    return bytes(data)


def directional_light(light):
    """Return the nine rows of an hm_Light: position, colour, axis, attenuation, and five unused rows."""
    rows = np.zeros((9, 4))
    rows[0, :3] = np.negative(light["direction"])
    rows[1, :3] = np.multiply(light["color"], light["intensity"])
    rows[2, 3] = rows[3, 0] = 1
    return rows


def sphere_points(s, t):
    """Map UVs to points on a unit sphere. The poles are moved towards the back, as in horsemat's thumbnails."""
    around, down = 2 * np.pi * (s - 0.5), np.pi * t
    x, y = np.sin(down) * np.sin(around), np.cos(down)
    angle = np.arctan2(np.hypot(x, y), np.sin(down) * np.cos(around))
    angle += 0.55 * np.sin(angle)
    scale = np.sin(angle) / np.maximum(np.hypot(x, y), 1e-30)
    return np.stack([x * scale, y * scale, np.cos(angle)], -1)


def sphere(vertex_inputs, segments=64):
    """Return counter-clockwise triangles, as one row of the manifest's vertex attributes for each vertex."""
    s, t = np.meshgrid(np.linspace(0, 1, segments + 1), np.linspace(0, 1, segments // 2 + 1))
    points, off_poles = sphere_points(s, t), t.clip(0.01, 0.99)
    along = sphere_points(s + 0.002, off_poles) - sphere_points(s - 0.002, off_poles)
    along -= points * (points * along).sum(-1, keepdims=True)
    uvs = np.dstack([3 * s - 1, 1.5 * t - 0.25])
    attributes = {
        "a_position": points,
        "a_normal": points,
        "a_tangent": np.dstack([along / np.linalg.norm(along, axis=-1, keepdims=True), np.ones_like(s)]),
        "a_uv": uvs,
        "a_uv1": uvs,
        "a_color": np.ones((*s.shape, 4)),
    }
    grid = np.dstack([attributes[each["name"]] for each in vertex_inputs])
    top_left, top_right, bottom_left, bottom_right = (
        grid[:-1, :-1],
        grid[:-1, 1:],
        grid[1:, :-1],
        grid[1:, 1:],
    )
    corners = np.stack([top_left, bottom_left, bottom_right, top_left, bottom_right, top_right], 2)
    return corners.reshape(-1, grid.shape[2]).astype("<f4")


def to_display(linear):
    """Turn premultiplied linear RGBA into 8-bit sRGB, through the Khronos PBR Neutral tone map."""
    alpha = linear[..., 3:]
    color = linear[..., :3] / np.maximum(alpha, 1e-6)
    least = np.minimum(color.min(-1, keepdims=True), 0.08)
    color -= least - least**2 / 0.16
    peak = np.maximum(color.max(-1, keepdims=True), 0.76)
    new_peak = 1 - 0.24**2 / (peak - 0.52)
    kept = 1 / (0.15 * (peak - new_peak) + 1)
    color = (color * new_peak / peak * kept + new_peak * (1 - kept)).clip(0, 1)
    encoded = np.where(color <= 0.0031308, 12.92 * color, 1.055 * color ** (1 / 2.4) - 0.055)
    return np.rint(255 * np.dstack([encoded, alpha])).astype(np.uint8)


def main(renderer_class, target):
    parser = argparse.ArgumentParser(description="Draw each opaque material of a cooked folder on a sphere.")
    parser.add_argument("cooked", type=Cooked)
    parser.add_argument("output", type=Path)
    parser.add_argument("--size", type=int, default=256)
    arguments = parser.parse_args()
    manifest = arguments.cooked.manifest
    if any(target not in each["code"] for each in manifest["variants"].values()):
        raise SystemExit(f"this example needs a folder that was cooked with --target {target}")
    renderer = renderer_class(arguments.cooked, arguments.size)
    for key, material in manifest["materials"].items():
        if material["states"]["blend_mode"] != "opaque":
            print(f"skipped {key}, which is not opaque")
            continue
        path = arguments.output / f"{key}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        PIL.Image.fromarray(to_display(renderer.draw(material))).save(path)
        print(f"wrote {path}")
