"""The GUIDs and file IDs of Unity's own shaders, and the gamma conversion of colour properties."""

from __future__ import annotations

from typing import NamedTuple

from horsemat._base.color import to_linear, to_srgb

BUILT_IN_GUID = "0000000000000000f000000000000000"


class Shader(NamedTuple):
    name: str
    guid: str
    file_id: int = 4800000


STANDARD = Shader("Standard", BUILT_IN_GUID, 46)
STANDARD_SPECULAR = Shader("Standard (Specular setup)", BUILT_IN_GUID, 45)
AUTODESK = Shader("Autodesk Interactive", BUILT_IN_GUID, 47)
PARTICLES_SURFACE = Shader("Particles/Standard Surface", BUILT_IN_GUID, 210)
PARTICLES_UNLIT = Shader("Particles/Standard Unlit", BUILT_IN_GUID, 211)
UNLIT_TRANSPARENT = Shader("Unlit/Transparent", BUILT_IN_GUID, 10750)
UNLIT_CUTOUT = Shader("Unlit/Transparent Cutout", BUILT_IN_GUID, 10751)
UNLIT_TEXTURE = Shader("Unlit/Texture", BUILT_IN_GUID, 10752)
UNLIT_COLOR = Shader("Unlit/Color", BUILT_IN_GUID, 10755)
URP_LIT = Shader("Universal Render Pipeline/Lit", "933532a4fcc9baf4fa0491de14d08ed7")
URP_COMPLEX_LIT = Shader("Universal Render Pipeline/Complex Lit", "ee7e4c9a5f6364b688a332c67fc32cca")
URP_UNLIT = Shader("Universal Render Pipeline/Unlit", "650dd9526735d5b46b79224bc6e94025")
URP_PARTICLES_LIT = Shader("Universal Render Pipeline/Particles/Lit", "b7839dad95683814aa64166edc107ae2")
URP_PARTICLES_UNLIT = Shader("Universal Render Pipeline/Particles/Unlit", "0406db5a14f94604a8c57ccfbc9f3b46")
HDRP_LIT = Shader("HDRP/Lit", "6e4ae4064600d784cac1e41a9e6f2e59")
HDRP_UNLIT = Shader("HDRP/Unlit", "c4edd00ff2db5b24391a4fcb1762e459")

NAMED_ONLY = (
    Shader("Legacy Shaders/Diffuse", BUILT_IN_GUID, 7),
    Shader("Skybox/Cubemap", BUILT_IN_GUID, 103),
    Shader("Skybox/6 Sided", BUILT_IN_GUID, 104),
    Shader("Skybox/Procedural", BUILT_IN_GUID, 106),
    Shader("Sprites/Default", BUILT_IN_GUID, 10753),
    Shader("Universal Render Pipeline/Simple Lit", "8d2bb70cbf9db8d4da26e15b26e74248"),
    Shader("Universal Render Pipeline/Baked Lit", "0ca6dca7396eb48e5849247ffd444914"),
    Shader("Universal Render Pipeline/Terrain/Lit", "69c1f799e772cb6438f56c23efccb782"),
    Shader("Universal Render Pipeline/Particles/Simple Lit", "8516d7a69675844a7a0b7095af7c46af"),
)
"""These shaders are known only by name, and are read like custom shaders."""

CULL_MODES = ("none", "front", "back")
"""The cull modes, indexed by the value of UnityEngine.Rendering.CullMode."""

DETAIL_GAIN = 2**2.2 / 2
"""The ratio of the Standard shader's detail gain, which is 2 in gamma space, to PBR's, which is 2 in linear light."""


def gamma_to_linear(number: float) -> float:
    """Decode a colour property that is not marked HDR. Past 1, Unity uses a plain power."""
    return float(number**2.2 if number > 1 else to_linear(number))


def linear_to_gamma(number: float) -> float:
    return float(number ** (1 / 2.2) if number >= 1 else to_srgb(number))
