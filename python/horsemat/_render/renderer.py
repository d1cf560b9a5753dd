"""Devices, and drawing with them."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from horsemat import _native
from horsemat._base.errors import UsageError, warn
from horsemat._base.files import StrPath, as_list
from horsemat._model.handle import MaterialHandle
from horsemat._model.image import Image, RenderStats, blank_image, image_struct, is_blank
from horsemat._model.material import Material, handle_of
from horsemat._model.scene import Scene, scene_handle

from .options import RenderOptions, TranslatedOptions, image_size, translate

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

NOTHING_IN_VIEW = "nothing is in view, so the picture is empty"
FRAMING_ADVICE = (
    "a camera with an azimuth and an elevation, and no position, frames the subject from that side"
)

_PROBE_SIZE = 32  # pixels on the longer side
_STAT_NAMES = [field.name for field in fields(RenderStats)]


@dataclass(frozen=True, kw_only=True)
class Device:
    """One way to a graphics device. It has either a `name` and a `version`, or the `error` that trying it gave."""

    index: int
    backend: str
    platform: str
    name: str | None = None
    version: str | None = None
    software: bool = False
    error: str | None = None


def _subject_fields(subject: Material | MaterialHandle | Scene | StrPath) -> dict[str, Any]:
    if isinstance(subject, MaterialHandle):
        return {"instance": subject.instance}
    if isinstance(subject, str | os.PathLike):
        from horsemat._sources.load import load  # drawing a Material needs none of the file readers

        subject = load(subject)
    if isinstance(subject, Scene):
        return {"scene": scene_handle(subject)}
    if isinstance(subject, Material):
        return {"instance": handle_of(subject).instance}
    raise UsageError(f"expected a Material, a Scene or a material file, not {subject!r}")


class Renderer:
    """Owns a graphics device, with its compiled shaders and loaded textures. Any thread may use it.

    `backend` is "gl", "vulkan", "d3d12" or "cpu". The default is HORSEMAT_BACKEND, or else the first that works.
    With no hardware GPU, the default draws what it can on the CPU, and opens a driver only for the rest.
    `device` is an index from `Renderer.devices()`, or part of a name. The default is HORSEMAT_DEVICE, and
    without that the first device that works, hardware before software.

    >>> with hm.Renderer(device="llvmpipe") as renderer:
    ...     image = renderer.render(gold, size=512)
    """

    def __init__(self, backend: str | None = None, *, device: int | str | None = None) -> None:
        adapter = os.environ.get("HORSEMAT_DEVICE") if device is None else str(device)
        backend = backend or os.environ.get("HORSEMAT_BACKEND") or "default"
        desc = _native.Struct("device_desc", backend=_native.choice("backend", backend), adapter=adapter)
        self._handle: _native.Handle | None = _native.create("device", "device_create", desc)
        self._device = Device(**_native.call_for_json("device_describe", device=self._handle))

    @staticmethod
    def devices() -> list[Device]:
        """Try every way to a device, best first. The CPU backend is last, with the index -1."""
        return [Device(**facts) for facts in _native.call_for_json("device_list")]

    @property
    def device(self) -> Device:
        return self._device

    def _submit(
        self,
        call: str,
        subject: Material | MaterialHandle | Scene | StrPath,
        desc: _native.Struct,
        *target: Any,
    ) -> None:
        handle = device_handle(self)
        described = _subject_fields(subject)
        with _native.reporting([]) as report:
            _native.call(call, desc.with_fields(report=report, **described), *target, device=handle)

    def render(self, subject: Material | Scene | StrPath, **options: Unpack[RenderOptions]) -> Image:
        """Draw as `hm.render` does, on this device."""
        stats = _native.Struct("render_stats")
        image = draw(self, subject, translate(options), stats)
        image.stats = RenderStats(**{name: getattr(stats.pointer, name) for name in _STAT_NAMES})
        return image

    def warm_up(
        self,
        subjects: Material | Scene | StrPath | Mapping[str, Material] | Iterable[Material | Scene | StrPath],
        **options: Unpack[RenderOptions],
    ) -> int:
        """Compile now the variants that rendering these would, and return how many were new."""
        if isinstance(subjects, Material):  # which is a mapping too, of its parameters
            subjects = [subjects]
        listed = as_list(subjects.values() if isinstance(subjects, Mapping) else subjects)
        desc = translate(options).desc
        stats = _native.Struct("render_stats")
        compiled = 0
        for each in listed:
            self._submit("warm_up", each, desc, stats)
            compiled += stats.pointer.programs_compiled
        return compiled

    def trim(self) -> None:
        """Free the textures that it holds. Each is loaded again if it is drawn again."""
        if handle := self._handle:
            _native.call("device_trim", device=handle)

    def close(self) -> None:
        """Free the device now, without waiting for the garbage collector."""
        self._handle = None
        _native.collect_garbage()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Renderer on {self.device.name}{'' if self._handle else ', closed'}>"


def device_handle(renderer: Renderer) -> _native.Handle:
    """Return a reference to a renderer's device, which stays valid even if another thread closes the renderer."""
    handle = renderer._handle
    if handle is None:
        raise UsageError("this renderer is closed")
    return handle


def draw(
    renderer: Renderer,
    subject: Material | MaterialHandle | Scene | StrPath,
    options: TranslatedOptions,
    stats: _native.Struct | None = None,
) -> Image:
    """Render as a batch does: it translates its options once, and loads only a bare handle of each material."""
    image = blank_image(*options.size, options.sample_type)
    renderer._submit("render", subject, options.desc, image_struct(image), stats)
    return image


def is_out_of_sight(renderer: Renderer, subject: MaterialHandle | Scene, options: TranslatedOptions) -> bool:
    """Tell whether a subject covers no pixel, by drawing it alone: small, and only if that is blank at full size."""
    alone = options.with_fields(background=_native.choice("background", "transparent"), ground=0, bloom=0)
    (width, height), longer = options.size, max(*options.size, _PROBE_SIZE)
    small = alone._replace(size=(-(-width * _PROBE_SIZE // longer), -(-height * _PROBE_SIZE // longer)))
    return all(is_blank(draw(renderer, subject, each)) for each in (small, alone))


_defaults: dict[tuple[str | None, int | str | None], Renderer] = {}
_defaults_lock = threading.Lock()


def default_renderer(backend: str | None, device: int | str | None) -> Renderer:
    """Return the renderer that this process shares, for one choice of device."""
    with _defaults_lock:
        if (backend, device) not in _defaults:
            _defaults[backend, device] = Renderer(backend, device=device)
        return _defaults[backend, device]


def render(
    subject: Material | Scene | StrPath,
    *,
    backend: str | None = None,
    device: int | str | None = None,
    **options: Unpack[RenderOptions],
) -> Image:
    """Draw a material, a file that `load` takes, or a scene, with no display.

    size         256, or (width, height), up to 8192
    shape        "sphere", "plane", "cube", "cylinder", "torus", "shaderball", a Mesh, or a model file
    camera       a Camera; by default the subject is framed. One that misses the subject gets a warning.
    lights       a list of DirectionalLight, PointLight and SpotLight
    environment  an equirectangular file or array, or a colour for a uniform sky; (0, 0, 0) is none.
                 With neither lights nor environment, the built-in studio lights the subject.
    environment_rotation, environment_intensity    degrees about +Y, and a factor
    background   None for transparent, a colour, "checker" or "environment"
    ground       True for an unseen floor that catches a soft shadow
    quality      "fast", or "high": slower, and close to a path tracer
    tone_map     "neutral", "reinhard", "aces", "agx" or "none"
    exposure     in stops
    bloom        True, or the share of light that is spread into a glow
    view         "shaded", "diffuse", "specular"; or "albedo", "normal", "tangent", "roughness", "metallic", "ao",
                 "emissive", "opacity", "uv"
    hdr          True gives float32 linear light, before tone mapping
    time         in seconds, for shaders that move
    turn         degrees that the subject is turned about +Y
    batching     "instances"; "arrays", which also joins materials whose textures are of one size; or "none"
    loading      "lazy"; "eager", with which `warm_up` loads textures too; or "background", with stand-ins meanwhile
    cache        False neither reads nor writes the cache on disk
    backend, device   as for Renderer

    >>> hm.render(gold, size=512, environment="sky.hdr", background="#ffffff").save("gold.png")
    """
    image_size(options)  # report a wrong size before any trouble with the device
    image = default_renderer(backend, device).render(subject, **options)
    if image.stats and image.stats.culled >= (max(len(subject), 1) if isinstance(subject, Scene) else 1):
        warn(f"{NOTHING_IN_VIEW}; {FRAMING_ADVICE}")
    return image
