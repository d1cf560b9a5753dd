"""The only module that uses CFFI. It wraps the C library's calls, structs and handles, and raises its errors."""

from __future__ import annotations

import contextlib
import functools
import importlib
import json
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from horsemat._base.diagnostic import Diagnostic, Severity, errors_in
from horsemat._base.errors import (
    DeviceError,
    Error,
    InputError,
    NotFoundError,
    UnsupportedInput,
    UsageError,
    did_you_mean,
    input_error,
)
from horsemat._base.extras import MissingDecoder, MissingExtra
from horsemat._base.files import forward_slashes
from horsemat._base.workers import forking

_ffi: Any = importlib.import_module("horsemat._ffi")  # the build generates it from horsemat.h
ffi = _ffi.ffi
_LIBRARY = Path(_ffi.__file__).with_name("horsemat.dll" if os.name == "nt" else "libhorsemat.so")
_lib = ffi.dlopen(os.environ.get("HORSEMAT_LIBRARY") or str(_LIBRARY))

VERSION: str = ffi.string(_lib.hm_version()).decode()

_UNCONVERTED_TYPES = (int, float, bytes)
_STRING_TYPES = (str, os.PathLike)
_SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")

_EXCEPTIONS: dict[int, type[Error]] = {
    _lib.HM_ERROR_INVALID_ARGUMENT: UsageError,
    _lib.HM_ERROR_WRONG_TYPE: UsageError,
    _lib.HM_ERROR_OUT_OF_RANGE: UsageError,
    _lib.HM_ERROR_UNKNOWN_PARAMETER: NotFoundError,
    _lib.HM_ERROR_UNSUPPORTED: UnsupportedInput,
    _lib.HM_ERROR_INVALID_HANDLE: Error,
    _lib.HM_ERROR_OUT_OF_MEMORY: Error,
    _lib.HM_ERROR_NO_DEVICE: DeviceError,
    _lib.HM_ERROR_DEVICE: DeviceError,
    _lib.HM_ERROR_FORKED: DeviceError,
}

# The garbage collector can run anywhere, even inside a callback that holds the context's lock. So finalisers only
# queue their handles here, and the next call destroys them.
_garbage: deque[tuple[Any, ...]] = deque()


def text(pointer: Any) -> str | None:
    """Decode a C string, or return None for NULL."""
    return ffi.string(pointer).decode(errors="surrogateescape") if pointer else None


def _log(_user: Any, severity: int, message: Any) -> None:
    import logging

    level = (logging.ERROR, logging.WARNING, logging.INFO)[severity]
    logging.getLogger("horsemat").log(level, "%s", text(message))


class _DecodeState(threading.local):
    """What the `_decode_image` callback leaves for the call that triggered it, on the same thread."""

    count = 0
    raised: type[BaseException] | None = None


_decoding = _DecodeState()


def _decode_image(_user: Any, file: Any, size: int, receive: Any, state: Any) -> None:
    """Decode an image file in a format that the C library cannot read. The C library calls this."""
    try:
        from horsemat._base import codecs
        from horsemat._base.image_files import sniff_suffix

        data = bytes(ffi.buffer(file, size))
        pixels = codecs.decode(data, sniff_suffix(data[:32], ""))
        if pixels is not None:
            _decoding.count += 1
            height, width, channels = pixels.shape
            kind = pixels.itemsize // 2  # sample sizes of 1, 2 and 4 bytes are hm_sample_type 0, 1 and 2
            image = Struct(
                "image", pixels=view(pixels), width=width, height=height, channels=channels, type=kind
            )
            receive(state, image.pointer, ffi.NULL)
    except BaseException as error:  # an exception cannot pass through C
        _decoding.raised = MissingDecoder if isinstance(error, MissingExtra) else type(error)
        receive(state, ffi.NULL, str(error).encode(errors="replace"))


def decoded_in_python() -> int:
    """Count the images that this thread has decoded on the C library's behalf."""
    return _decoding.count


def _check(status: int) -> None:
    """Raise the exception for a failed status, or the one that a decoder raised during the call."""
    if _decoding.raised:
        raised, _decoding.raised = _decoding.raised, None
        if raised is KeyboardInterrupt:
            raise raised
        if status and issubclass(raised, InputError):
            raise raised(text(_lib.hm_error_message()) or "")
    if status:
        raise _EXCEPTIONS.get(status, InputError)(text(_lib.hm_error_message()) or "")


@functools.cache
def _function(name: str) -> Any:
    return getattr(_lib, f"hm_{name}")


@functools.cache
def _handle_kind(kind: str) -> tuple[Any, tuple[Any, ...]]:
    """Return the pointer type for a kind of handle, and its destroy function with that function's first arguments."""
    if kind == "device":
        return ffi.typeof("hm_device **"), (_lib.hm_device_destroy,)
    return ffi.typeof(f"hm_{kind} *"), (_function(f"{kind}_destroy"), _context)


@functools.cache
def _struct_kind(name: str) -> tuple[Any, int]:
    """Return the type of a pointer to hm_NAME, and that struct's size."""
    return ffi.typeof(f"hm_{name} *"), ffi.sizeof(f"hm_{name}")


class Handle:
    """Owns one C handle or device. Pass `handle.out` to the call that creates it."""

    __slots__ = ("_destroy", "out")

    def __init__(self, kind: str) -> None:
        pointer_type, self._destroy = _handle_kind(kind)
        self.out = ffi.new(pointer_type)

    def __reduce__(self) -> str:
        raise UsageError("this object holds a resource of this process, and cannot be copied or pickled")

    def __del__(self, queue: deque[tuple[Any, ...]] = _garbage) -> None:
        queue.append((*self._destroy, self.out[0]))


class Struct:
    """A C struct with its struct_size set. It keeps alive whatever its fields point to."""

    __slots__ = ("_kept", "pointer")

    def __init__(self, name: str, /, **fields: Any) -> None:
        pointer_type, size = _struct_kind(name)
        self._kept: list[Any] = []
        self.pointer = ffi.new(pointer_type)
        self.pointer.struct_size = size
        self._set(fields)

    def _set(self, fields: dict[str, Any]) -> None:
        for key, value in fields.items():
            try:
                if value is not None:
                    setattr(self.pointer, key, _to_c(value, self._kept))
            except (TypeError, IndexError, OverflowError):
                raise UsageError(f"{key.replace('_', ' ')} cannot be {value!r}") from None

    def with_fields(self, **fields: Any) -> Struct:
        """Return a copy of the struct with some fields changed."""
        copy = Struct.__new__(Struct)
        copy._kept = [self]
        copy.pointer = ffi.new(ffi.typeof(self.pointer), self.pointer[0])
        copy._set(fields)
        return copy


def _encode(value: str | os.PathLike[str]) -> bytes:
    """Encode text as UTF-8, or a path in the file system's encoding."""
    try:
        if isinstance(value, str):
            encoded = value.encode(errors="surrogateescape")
        else:
            encoded = os.fsencode(forward_slashes(value))
    except UnicodeError as error:
        raise UsageError(f"this text is not Unicode: {error}") from None
    if b"\0" in encoded:
        raise UsageError(f"{value!r} contains a null character")
    return encoded


def _to_c(value: Any, kept: list[Any]) -> Any:
    """Convert an argument or a field for CFFI. Whatever the result points to is appended to `kept`."""
    if isinstance(value, _UNCONVERTED_TYPES):
        return value
    kept.append(value)
    if isinstance(value, Handle):
        return value.out[0]
    if isinstance(value, ffi.CData):
        return value
    if isinstance(value, Struct):
        return value.pointer
    if value is None:
        return ffi.NULL
    if isinstance(value, _STRING_TYPES):
        kept.append(ffi.new("char[]", _encode(value)))
    elif isinstance(value, list) and value and isinstance(value[0], Struct):
        kept.append(
            ffi.new(ffi.getctype(ffi.typeof(value[0].pointer).item, "[]"), [s.pointer[0] for s in value])
        )
    elif isinstance(value, list) and value and isinstance(value[0], _STRING_TYPES):
        kept.append(ffi.new("char *[]", [_to_c(each, kept) for each in value]))
    else:
        return ffi.NULL if isinstance(value, list) and not value else value
    return kept[-1]


def view(data: Any, item: str = "char") -> Any:
    """Make a pointer into a buffer, for a struct's field."""
    return ffi.from_buffer(f"{item}[]", data)


def borrow(pointer: Any, size: int, owner: Handle) -> memoryview:
    """View memory that belongs to a handle, which then lives for as long as the view does."""
    return memoryview(ffi.buffer(ffi.gc(pointer, lambda _: owner), size))


def collect_garbage() -> None:
    """Destroy the handles that finalisers have queued."""
    while _garbage:
        try:
            destroy, *arguments = _garbage.popleft()
        except IndexError:  # another thread emptied the queue
            return
        destroy(*arguments)


def call(name: str, *arguments: Any, device: Handle | None = None) -> None:
    """Call hm_NAME on the context, or on a device."""
    if _garbage:
        collect_garbage()
    kept: list[Any] = []
    root = _context if device is None else device.out[0]
    try:
        status = _function(name)(root, *[_to_c(each, kept) for each in arguments])
    except (TypeError, OverflowError) as error:
        raise UsageError(f"an argument is of the wrong type, or too large: {error}") from None
    if status or _decoding.raised:
        _check(status)


def bind(name: str, handle: Handle) -> Callable[..., None]:
    """Return a faster form of `call` for loops. It takes the arguments after the handle, already converted for C."""
    function = functools.partial(_function(name), _context, handle.out[0])
    return lambda *arguments: _check(function(*arguments))


def create(kind: str, name: str, *arguments: Any, device: Handle | None = None) -> Handle:
    """Make a call whose last argument receives a handle."""
    if kind == "device":
        forking.is_allowed = False  # drivers do not survive a fork
    handle = Handle(kind)
    call(name, *arguments, handle.out, device=device)
    return handle


def call_for_int(name: str, *arguments: Any, kind: str = "size_t") -> int:
    """Make a call whose last argument receives an integer of this C type."""
    result = ffi.new(f"{kind} *")
    call(name, *arguments, result)
    return int(result[0])


def array(kind: str, length: int) -> Any:
    """Make a zeroed C array, for a call to fill."""
    return ffi.new(f"{kind}[]", length)


def _blob_bytes(blob: Handle) -> bytes:
    data = ffi.new("char **")
    size = call_for_int("blob_get", blob, data)
    return bytes(ffi.buffer(data[0], size))


def call_for_bytes(name: str, *arguments: Any, device: Handle | None = None) -> bytes:
    """Make a call whose last argument receives a blob, and return the blob's contents."""
    return _blob_bytes(create("blob", name, *arguments, device=device))


def call_for_stages(name: str, *arguments: Any) -> list[bytes]:
    """Make a call that gives a blob for each shader stage. Return the code of the stages that exist, in order."""
    stages = ffi.new("hm_blob[]", _lib.HM_STAGE_COUNT)
    call(name, *arguments, stages, len(stages))
    blobs = [Handle("blob") for _ in stages]
    for blob, stage in zip(blobs, stages, strict=True):
        blob.out[0] = stage
    return [_blob_bytes(blob) for blob in blobs if blob.out.id]


def call_for_text(name: str, *arguments: Any, device: Handle | None = None) -> str:
    return call_for_bytes(name, *arguments, device=device).decode(errors="surrogateescape")


def call_for_json(name: str, *arguments: Any, device: Handle | None = None) -> Any:
    return json.loads(call_for_text(name, *arguments, device=device))


@functools.cache
def choices(enum: str) -> dict[str, int]:
    """Map the lower-case names of hm_ENUM to their values."""
    elements = ffi.typeof(f"hm_{enum}").elements
    return {name.lower().removeprefix(f"hm_{enum}_"): value for value, name in sorted(elements.items())}


@functools.cache
def names(enum: str) -> dict[int, str]:
    """Map the values of hm_ENUM to their names in lower case."""
    return {value: name for name, value in choices(enum).items()}


def choice(enum: str, name: object) -> int:
    """Return the value of hm_ENUM that a user's argument names."""
    if not isinstance(name, str) or name not in choices(enum):
        raise UsageError(
            f"there is no {enum.replace('_', ' ')} {name!r}; {did_you_mean(name, choices(enum))}"
        )
    return choices(enum)[name]


def _read_diagnostic(report: Handle, index: int) -> Diagnostic:
    out = Struct("diagnostic")
    call("report_get", report, index, out)
    found = out.pointer
    hint = text(found.hint)
    if hint and text(found.code) == "outside-sources":
        hint = hint.replace(f' "{Path.cwd().as_posix()}/', ' "')
    return Diagnostic(
        code=text(found.code) or "",
        severity=_SEVERITIES[found.severity],
        message=text(found.message) or "",
        file=text(found.file) or "",
        line=found.line or None,
        column=found.column or None,
        pointer=text(found.pointer),
        hint=hint,
        source_line=text(found.source_line),
        replacement=text(found.replacement),
    )


@contextlib.contextmanager
def reporting(found: list[Diagnostic]) -> Iterator[Handle]:
    """Provide a report to pass to calls. Its diagnostics are appended to `found`, and its errors raise InputError."""
    report = create("report", "report_create")
    try:
        try:
            yield report
        finally:
            found += [_read_diagnostic(report, i) for i in range(call_for_int("report_count", report))]
    except Error:
        if errors_in(found):
            raise input_error(found) from None
        raise


def _create_context() -> tuple[Any, Any]:
    log = ffi.callback("void(void *, hm_severity, const char *)", _log)
    decode = ffi.callback("void(void *, const void *, size_t, hm_image_receiver, void *)", _decode_image)
    context = ffi.new("hm_context **")
    _check(_lib.hm_context_create(Struct("context_desc", log=log, decode_image=decode).pointer, context))
    return context[0], (log, decode)


# The context lasts as long as the process, so objects may be collected in any order, even at exit.
_context, _callbacks = _create_context()
