"""Writing the files of a Unity project, as the editor lays them out."""

import hashlib
from pathlib import Path

from helpers import write

BUILT_IN = "0000000000000000f000000000000000"
SHADERS = {
    "standard": (46, BUILT_IN),
    "specular": (45, BUILT_IN),
    "unlit-texture": (10752, BUILT_IN),
    "urp": (4800000, "933532a4fcc9baf4fa0491de14d08ed7"),
    "urp-complex": (4800000, "ee7e4c9a5f6364b688a332c67fc32cca"),
    "urp-unlit": (4800000, "650dd9526735d5b46b79224bc6e94025"),
    "hdrp": (4800000, "6e4ae4064600d784cac1e41a9e6f2e59"),
}


def meta(path, body=""):
    """Gives a file a .meta, and returns its GUID."""
    guid = hashlib.md5(Path(path).name.encode()).hexdigest()
    write(f"{path}.meta", f"fileFormatVersion: 2\nguid: {guid}\n{body}")
    return guid


def texture(name, pixels, srgb=0, kind=0, flip=0, wrap=(0, 0), point=False, more="", root="in"):
    path = f"{root}/Art/{name}"
    if pixels is not None:
        write(path, pixels)
    return meta(
        path,
        f"TextureImporter:\n  mipmaps:\n    sRGBTexture: {srgb}\n  bumpmap:\n    flipGreenChannel: {flip}\n"
        f"  textureSettings:\n    filterMode: {0 if point else -1}\n    wrapU: {wrap[0]}\n    wrapV: {wrap[1]}\n"
        f"  textureType: {kind}\n  {more}\n",
    )


def mat(shader, keywords="", name="a", parent=None, tiling=(1, 1, 0, 0), root="in", **properties):
    """A string is a texture's GUID, a tuple a colour, and the rest are numbers."""
    file_id, guid = SHADERS.get(shader, (4800000, shader))
    textures, numbers, colors = "", "", ""
    for key, value in properties.items():
        if isinstance(value, str):
            textures += (
                f"\n    - {key}:\n        m_Texture: {{fileID: 2800000, guid: {value}, type: 3}}"
                f"\n        m_Scale: {{x: {tiling[0]}, y: {tiling[1]}}}"
                f"\n        m_Offset: {{x: {tiling[2]}, y: {tiling[3]}}}"
            )
        elif isinstance(value, tuple):
            colors += "\n    - {}: {{r: {}, g: {}, b: {}, a: {}}}".format(key, *value, 1)
        else:
            numbers += f"\n    - {key}: {value}"
    reference = f"{{fileID: 2100000, guid: {parent}, type: 2}}" if parent else "{fileID: 0}"
    text = f"""\
%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!114 &-55
MonoBehaviour:
  version: 7
--- !u!21 &2100000
Material:
  m_Name: {name}
  m_Shader: {{fileID: {file_id}, guid: {guid}, type: 3}}
  m_Parent: {reference}
  m_ValidKeywords: [{", ".join(keywords.split())}]
  m_SavedProperties:
    m_TexEnvs:{textures or " []"}
    m_Floats:{numbers or " []"}
    m_Colors:{colors or " []"}
"""
    return write(f"{root}/Materials/{name}.mat", text)
