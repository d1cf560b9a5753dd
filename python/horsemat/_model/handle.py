"""Reading a loaded material through the C library's typed getters."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping
from typing import Any

from horsemat import _native
from horsemat._base.floats import from_float32

from .binding import Sampling, TextureBinding, UVTransform
from .load_options import LoadOptions
from .named_images import layer_named
from .resolved import DocumentChain, ParameterValue, ResolvedMaterial
from .shader import reflect
from .shader_info import Constant, Parameter, ShaderInfo, float_count

RELOAD_LOCK = threading.RLock()
"""Hold this while reading a material with several calls, since a hot reload may replace its shader in between."""

_STATE_ENUMS = ("cull_mode", "depth_func", "blend_mode", "render_queue")


def _flag_names(enum: str, bits: int) -> list[str]:
    return [name for name, bit in _native.choices(enum).items() if bits & bit]


def _floats(stored: Iterable[float]) -> tuple[float, ...]:
    return tuple(map(from_float32, stored))


class MaterialHandle:
    """A C instance of a loaded material. It is enough for drawing, and has no access to the document."""

    def __init__(self, definition: _native.Handle) -> None:
        self.definition = definition
        self.instance = _native.create("instance", "instance_create", definition)
        self._snapshot: tuple[int, ShaderInfo, dict[str, ParameterValue]] | None = None

    @classmethod
    def load(cls, options: LoadOptions, file: str, root: str) -> MaterialHandle:
        """Load a material file of a library, or raise InputError with all its errors."""
        with _native.reporting([]) as report:
            desc = options.desc(report, path=file, root=root)
            return cls(_native.create("material", "material_load", desc))

    def digest(self, cache_folder: str | None) -> int:
        """Hash everything that affects the material's appearance, including the contents of its textures."""
        return _native.call_for_int("instance_digest", self.instance, cache_folder, kind="uint64_t")

    def file_stamp(self) -> int:
        """Return a number that changes whenever a texture's file changes. It is 0 if there are no such files."""
        return _native.call_for_int("instance_file_stamp", self.instance, kind="uint64_t")

    def pack(self) -> bytes:
        """Return the std140 bytes of the material's uniform block."""
        with RELOAD_LOCK:
            block = bytearray(_native.call_for_int("instance_pack", self.instance, None, 0))
            if block:
                _native.call_for_int("instance_pack", self.instance, _native.view(block), len(block))
        return bytes(block)

    def name(self) -> str:
        return _native.call_for_text("material_name", self.definition)

    def shader(self) -> ShaderInfo:
        return reflect(_native.create("shader", "material_shader", self.definition))

    def parameters(self) -> tuple[ShaderInfo, Mapping[str, ParameterValue]]:
        """Return the shader, and the values of the parameters that are set. The result is cached until a change."""
        revision = _native.call_for_int("instance_revision", self.instance, kind="uint64_t")
        snapshot = self._snapshot
        if snapshot is None or snapshot[0] != revision:
            with RELOAD_LOCK:
                shader = self.shader()
                snapshot = self._snapshot = revision, shader, self._read_parameters(shader)
        return snapshot[1], snapshot[2]

    def _read_parameters(self, shader: ShaderInfo) -> dict[str, ParameterValue]:
        setting = _native.Struct("parameter_setting").pointer
        get_setting = _native.bind("instance_get_setting", self.instance)
        values: dict[str, ParameterValue] = {}
        for name, parameter in shader.parameters.items():
            get_setting(name.encode(), setting)
            if setting.layer_count:
                values[name] = self._read_binding(parameter, setting)
            elif setting.is_set:
                values[name] = self._read_constant(parameter)
        return values

    def _read_constant(self, parameter: Parameter) -> Constant:
        count = float_count(parameter)
        if not count:
            number = _native.call_for_int("instance_get_int", self.instance, parameter.name, kind="int32_t")
            return bool(number) if parameter.type == "Bool" else number
        stored = _native.array("float", count)
        _native.call("instance_get_floats", self.instance, parameter.name.encode(), stored, count)
        numbers = _floats(stored)
        if parameter.type == "Color" and numbers[3] == 1:
            return numbers[:3]
        return numbers if count > 1 else numbers[0]

    def _read_binding(self, parameter: Parameter, setting: Any) -> TextureBinding:
        given = frozenset(_flag_names("texture_option", setting.given))
        names = (
            _native.call_for_text("instance_get_texture_path", self.instance, parameter.name, layer)
            for layer in range(setting.layer_count)
        )
        factor_count = 1 if parameter.is_normal else float_count(parameter) or 4
        return TextureBinding(
            parameter=parameter,
            layers=tuple(map(layer_named, names)),
            layer=setting.layer,
            srgb=bool(setting.srgb),
            channel=setting.channel if "channel" in given else None,
            invert=bool(setting.invert),
            factor=_floats(setting.factor)[:factor_count],
            convention=_native.names("normal_convention")[setting.convention],
            sampling=Sampling(
                uv_set=setting.uv_set,
                transform=UVTransform(
                    _floats(setting.offset), from_float32(setting.rotation), _floats(setting.scale)
                ),
                wrap=tuple(_native.names("wrap")[each] for each in setting.wrap),
                filter=_native.names("filter")[setting.filter],
                anisotropy=setting.anisotropy,
            ),
            given=given,
        )

    def states(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return all render states, and the subset that the material or an ancestor sets, in a material file's form."""
        out = _native.Struct("states")
        _native.call("instance_get_states", self.instance, out)
        states: dict[str, Any] = {}
        for name in _native.choices("state_flag"):
            number = getattr(out.pointer, name)
            states[name] = _native.names(name).get(number, number) if name in _STATE_ENUMS else bool(number)
        return states, {name: states[name] for name in _flag_names("state_flag", out.pointer.given)}

    def keywords(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return all enabled keywords, and the subset that the material lists explicitly."""
        bits = _native.array("uint64_t", 2)
        with RELOAD_LOCK:
            names = self.parameters()[0].keywords
            _native.call("instance_get_keywords", self.instance, bits, bits + 1)
        enabled, listed = (
            tuple(name for index, name in enumerate(names) if mask >> index & 1) for mask in bits
        )
        return enabled, listed

    def resolve(self, file: str, unsaved_text: str | None = None) -> ResolvedMaterial:
        """Take a snapshot of the material. The arguments are passed to its DocumentChain."""
        with RELOAD_LOCK:
            shader, given = self.parameters()
            enabled_keywords, keywords = self.keywords()
            states, given_states = self.states()
            ancestors = tuple(_native.call_for_json("material_ancestors", self.definition))
        return ResolvedMaterial(
            name=self.name(),
            shader=shader,
            given=given,
            keywords=keywords,
            enabled_keywords=enabled_keywords,
            states=states,
            given_states=given_states,
            ancestors=ancestors,
            provenance=DocumentChain(file, ancestors, unsaved_text),
        )
