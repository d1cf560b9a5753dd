"""The roles that a map can have, and the words that vendors and tools write for them."""

from __future__ import annotations

import functools
from collections.abc import Mapping

from horsemat._base.errors import UsageError, did_you_mean

SCALAR_ROLES = (
    "ao",
    "roughness",
    "gloss",
    "metallic",
    "height",
    "opacity",
    "transmission",
    "clearcoat",
    "clearcoat_roughness",
    "anisotropy",
)
"""The roles that one channel can have. A packed map's role is a list of these, with "-" for a channel to skip."""

# The words for each role, in order of preference.
_ROLE_WORDS = {
    "albedo": "basecolor basecolour albedotransparency albedo basemap color colour col alb bc diffuse diff dif",
    "normal-opengl": "normalgl normalogl normalopengl norgl nrmgl",
    "normal-directx": "normaldx normaldirectx nordx nrmdx",
    "normal": "normal normalmap normals norm nor nrm nrml normalbump",
    "roughness": "roughness rough rgh specularroughness",
    "gloss": "glossiness gloss smoothness",
    "metallic": "metallic metalness metalic metal mtl",
    "ao": "ambientocclusion mixedao occlusion ao occ",
    "height": "displacement height heightmap disp displace",
    "bump": "bump bumpmap",
    "opacity": "opacity opacitymask alpha alphamasked transparency",
    "emissive": "emissive emissivecolor emission emissioncolor emissionbw emit",
    "specular": "specular spec refl reflection",
    "specular-gloss": "specularglossiness specularsmoothness specgloss",
    "transmission": "transmission",
    "clearcoat": "clearcoat coat coatweight",
    "clearcoat_roughness": "clearcoatroughness coatroughness",
    "height,roughness": "dpr",
    "anisotropy": "anisotropystrength",
    "mask": "mask",
    "ao,roughness,metallic": "occlusionroughnessmetallic occlusionroughmetal orm arm aorm",
    "roughness,metallic,ao": "rma rmao",
    "metallic,roughness,ao": "mra mrao",
    "ao,roughness,height": "ord ordp",
    "-,roughness,metallic": "metallicroughness roughnessmetallic metalrough",
    "metallic,-,-,gloss": "metallicsmoothness metallicgloss",
    "metallic,ao,-,gloss": "maskmap",
    "other": "translucency cavity curvature fuzz sss idmap thickness specularlevel anisotropyrotation bentnormal "
    "roughao specularcolor specior sheencolor sheenroughness coatcolor coatnormal subsurfacecolor scattering",
}
# These words are ambiguous, so they count only beside another map of the set, or in Unreal's T_ names.
_WEAK_WORDS = {
    "albedo": "b-o basecoloropacity basecoloralpha albedoopacity albedoalpha coloralpha diffusealpha diffusecolor "
    "diffusecolour albedomap colormap diffusemap basecolormap coll clr dff a b d c",
    "normal": "n-t nml ddn nrl nmap nm n",
    "roughness": "roughnessmap roug rou ruf rgn r",
    "gloss": "glossmap smoothnessmap gls glo",
    "metallic": "metallicmap metalnessmap met mtn m",
    "ao": "aomap occlusionmap ambientocc ocl aoc o",
    "height": "displacementmap hgt hei hght dsp dis displ h",
    "depth": "depth",
    "bump": "bmp bum",
    "opacity": "opacitymap alphamap opac opc opa alp",
    "emissive": "emissivemap emissionmap emiss emis emi ems emm glow e",
    "specular": "specularmap specmap spc spe s",
    "mask": "msk",
    "ao,roughness,-": "ort",
    "ao,roughness,height": "orh",
    "ao,roughness,metallic": "occlusionroughnessmetalness aoroughnessmetallic aoroughmetal",
    "ao,roughness,metallic,height": "ormh ormd",
    "-,roughness,metallic": "metalroughness metalnessroughness",
    "metallic,-,-,gloss": "metalsmoothness metalnesssmoothness metallicglossmap",
}
_WEAK_RANK = 50

ROLES = {
    word: (role, rank)
    for table, first in ((_WEAK_WORDS, _WEAK_RANK), (_ROLE_WORDS, 0))
    for role, words in table.items()
    for rank, word in enumerate(words.split(), first)
}
"""Each word's role, and its rank among the words for that role."""

NAME_WORDS = frozenset(("metal", "coat", "rough", "gloss", "mask", "mtl", "arm"))
"""The words for roles that also commonly end a material's name."""

WORKFLOW_WORDS = frozenset(("metalness", "specular"))
"""Poliigon ends the name of every map in a set with one of these."""

_SLOTS = {"gloss": "roughness", "depth": "height", "normal-opengl": "normal", "normal-directx": "normal"}


def is_weak(word: str) -> bool:
    """Tell whether a word is a role only beside another map."""
    return word in ROLES and ROLES[word][1] >= _WEAK_RANK


@functools.cache
def slots_of(role: str) -> frozenset[str]:
    """Return the material inputs that a map of this role supplies. Maps with the same slots are alternatives."""
    return frozenset(_SLOTS.get(part, part) for part in role.split(",")) - {"-", "other"}


def check_patterns(patterns: Mapping[str, str]) -> None:
    """Raise UsageError unless each pattern has one * and a known role."""
    roles = [role for role in _ROLE_WORDS | _WEAK_WORDS if "," not in role and role != "other"]
    for pattern, role in patterns.items():
        if not isinstance(pattern, str) or pattern.count("*") != 1 or not isinstance(role, str):
            raise UsageError(f"a pattern has one * for the material's name, and a role; {pattern!r} does not")
        parts = role.split(",")
        known = [*SCALAR_ROLES, "-"] if len(parts) > 1 else roles
        for part in parts:
            if part not in known or len(parts) > 4:
                raise UsageError(f"{role!r} is no role for {pattern!r}; {did_you_mean(part, known)}")
