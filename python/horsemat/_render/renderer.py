"""Devices, and drawing with them."""

from __future__ import annotations

import math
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
    """A graphics device that horsemat has tried to open. `Renderer.devices` lists them.

    Attributes:
        index: The number to pass as `device=`. It is -1 for the CPU backend.
        backend: `"gl"`, `"vulkan"`, `"d3d12"` or `"cpu"`.
        platform: The system interface through which the device is opened.
        name: The device's name, or None if it could not be opened.
        version: The version that the driver reports, or None if the device could not be opened.
        software: Whether it renders on the processor rather than on a GPU.
        error: Why the device could not be opened, or None if it works.
    """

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
    """An open graphics device, with its compiled shaders and loaded textures.

    `hm.render` uses a shared renderer. Make your own to control when the device is freed. Any thread may use it.

    Args:
        backend: `"gl"`, `"vulkan"`, `"d3d12"` or `"cpu"`. The default is the environment variable `HORSEMAT_BACKEND`,
            or else the first backend that works. Without a hardware GPU, the default draws what it can on the CPU, and
            opens a driver only for the rest.
        device: An index from `Renderer.devices()`, or part of a device's name. The default is the environment variable
            `HORSEMAT_DEVICE`, or else the first device that works, with hardware before software.

    Raises:
        DeviceError: No matching device could be opened.

    Example:
        ```python
        import horsemat as hm

        with hm.Renderer() as renderer:
            print(renderer.device.name)
            renderer.render(hm.presets["gold"]).save("gold.png")
        ```
    """

    def __init__(self, backend: str | None = None, *, device: int | str | None = None) -> None:
        adapter = os.environ.get("HORSEMAT_DEVICE") if device is None else str(device)
        backend = backend or os.environ.get("HORSEMAT_BACKEND") or "default"
        desc = _native.Struct("device_desc", backend=_native.choice("backend", backend), adapter=adapter)
        self._handle: _native.Handle | None = _native.create("device", "device_create", desc)
        self._device = Device(**_native.call_for_json("device_describe", device=self._handle))

    @staticmethod
    def devices() -> list[Device]:
        """Try to open every device, and list them all, best first. The CPU backend comes last."""
        return [Device(**described) for described in _native.call_for_json("device_list")]

    @property
    def device(self) -> Device:
        """The device that this renderer draws with."""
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
        """Render an image on this device.

        Args:
            subject: A material, a scene, or the path of a file that `load` accepts.
            **options: The options of `hm.render`, except `backend` and `device`.
        """
        stats = _native.Struct("render_stats")
        image = draw(self, subject, translate(options), stats)
        image.stats = RenderStats(**{name: getattr(stats.pointer, name) for name in _STAT_NAMES})
        return image

    def warm_up(
        self,
        subjects: Material | Scene | StrPath | Mapping[str, Material] | Iterable[Material | Scene | StrPath],
        **options: Unpack[RenderOptions],
    ) -> int:
        """Compile shaders ahead of time, so that the first render of each subject does not have to.

        Args:
            subjects: A material, a scene or a path; a list of those; or a `Library` or other mapping of materials.
            **options: The options that you will render with. With `loading="eager"`, textures are loaded too.

        Returns:
            The number of shader variants that were compiled.
        """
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
        """Free the textures that the device holds. A texture is loaded again when it is next drawn."""
        if handle := self._handle:
            _native.call("device_trim", device=handle)

    def close(self) -> None:
        """Free the device now, without waiting for the garbage collector. The renderer cannot be used afterwards."""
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
    """Render with options that are already translated. Batches use this, and pass only each material's handle."""
    image = blank_image(*options.size, options.sample_type)
    renderer._submit("render", subject, options.desc, image_struct(image), stats)
    return image


def is_out_of_sight(renderer: Renderer, subject: MaterialHandle | Scene, options: TranslatedOptions) -> bool:
    """Tell whether a subject covers no pixel.

    It is drawn without a background at a small size first, and at full size only if the small image is blank.
    """
    alone = options.with_fields(background=_native.choice("background", "transparent"), ground=0, bloom=0)
    longer = max(*options.size, _PROBE_SIZE)
    width, height = (math.ceil(side * _PROBE_SIZE / longer) for side in options.size)
    small = alone._replace(size=(width, height))
    return all(is_blank(draw(renderer, subject, each)) for each in (small, alone))


_shared_renderers: dict[tuple[str | None, int | str | None], Renderer] = {}
_shared_renderers_lock = threading.Lock()


def default_renderer(backend: str | None, device: int | str | None) -> Renderer:
    """Return the renderer that this process shares, for one choice of device."""
    with _shared_renderers_lock:
        if (backend, device) not in _shared_renderers:
            _shared_renderers[backend, device] = Renderer(backend, device=device)
        return _shared_renderers[backend, device]


def render(
    subject: Material | Scene | StrPath,
    *,
    backend: str | None = None,
    device: int | str | None = None,
    **options: Unpack[RenderOptions],
) -> Image:
    """Render a material or a scene to an image. No display is needed.

    An option that is None takes its default, except that `tone_map=None` means `"none"`. Giving `lights` or
    `environment` replaces the whole built-in studio. If the camera misses the subject, a warning is issued.

    Args:
        subject: A material, a scene, or the path of a file that `load` accepts.
        backend: The graphics API to use, as for `Renderer`.
        device: The device to use, as for `Renderer`.

    Keyword Args:
        size (int | tuple[int, int]): The side of a square image, or a width and a height, up to 8192 pixels. The
            default is 256.
        shape (str | Path | Mesh): What to draw a material on: `"sphere"` (the default), `"plane"`, `"cube"`,
            `"cylinder"`, `"torus"`, `"shaderball"`, a `Mesh`, or an OBJ, glTF, GLB or USD file.
        camera (Camera): The camera. By default, the subject is framed automatically.
        lights (list): Up to 64 of `DirectionalLight`, `PointLight` and `SpotLight`.
        environment (str | Path | Image | ArrayLike): An equirectangular image, or a colour for a uniform sky. The
            colour `(0, 0, 0)` turns environment lighting off.
        environment_rotation (float): The environment's rotation about +Y, in degrees.
        environment_intensity (float): A factor on the environment's brightness. The default is 1.
        background (str | Sequence[float]): A colour, `"checker"` or `"environment"`. The default is transparent.
        ground (bool): Whether to add an invisible floor that shows only a soft shadow.
        quality (str): `"fast"` (the default), or `"high"`, which is slower and close to a path tracer.
        tone_map (str): `"neutral"` (the default), `"reinhard"`, `"aces"`, `"agx"` or `"none"`.
        exposure (float): The exposure, in stops. The default is 0.
        bloom (float | bool): The fraction of the light that is spread into a glow. True means 0.06. The default is 0.
        view (str): What to show: `"shaded"` (the default), its `"diffuse"` or `"specular"` part, or one of `"albedo"`,
            `"normal"`, `"tangent"`, `"roughness"`, `"metallic"`, `"ao"`, `"emissive"`, `"opacity"` and `"uv"`.
        hdr (bool): Whether to return linear light as float32, exposed but not tone mapped.
        time (float): The time for animated shaders, in seconds.
        turn (float): The subject's rotation about +Y, in degrees.
        batching (str): How objects are joined into draw calls: `"instances"` (the default); `"arrays"`, which also
            joins materials whose textures have the same size; or `"none"`.
        loading (str): When textures are loaded: `"lazy"` (the default) at their first draw; `"eager"` in
            `Renderer.warm_up` too; or `"background"` on another thread, with placeholders until they are ready.
        cache (bool): Whether to read and write the cache on disk. The default is True.

    Returns:
        An RGBA image: 8-bit sRGB, or linear floats with `hdr=True`.

    Raises:
        UsageError: An option is unknown, or has an invalid value.
        InputError: A file cannot be read, or a shader does not compile.
        DeviceError: No device could be opened, or the driver failed.

    Example:
        ```python
        import horsemat as hm

        hm.render(hm.presets["gold"], size=(320, 240), shape="cube", background="#ffffff").save("gold.png")
        ```
    """
    image_size(options)  # report an invalid size even if no device can be opened
    image = default_renderer(backend, device).render(subject, **options)
    if image.stats and image.stats.culled >= (max(len(subject), 1) if isinstance(subject, Scene) else 1):
        warn(f"{NOTHING_IN_VIEW}; {FRAMING_ADVICE}")
    return image
