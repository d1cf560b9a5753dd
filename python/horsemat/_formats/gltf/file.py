"""Type-checked access to a glTF file's JSON, and loading its buffers and images."""

from __future__ import annotations

import base64
import binascii
import json
import os
import struct
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar
from urllib.parse import unquote, unquote_to_bytes

from horsemat._base.errors import InputError
from horsemat._base.extras import MissingExtra, require_extra
from horsemat._base.location import JsonPlaces, Place, pointer_of
from horsemat._formats.import_context import MAX_BINARY_SIZE, ImportContext
from horsemat._formats.source_image import SourceImage

_Choice = TypeVar("_Choice")

TYPE_NAMES = {
    dict: "an object",
    list: "a list",
    str: "a string",
    bool: "true or false",
    int: "a whole number from 0",
}
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_IMAGE_SUFFIXES = {"image/jpeg": ".jpg", "image/webp": ".webp", "image/ktx2": ".ktx2", "image/avif": ".avif"}
_MAX_MESHOPT_RATIO = 1024  # at best, one control byte encodes four bytes of each of 256 vertices
_MESHOPT_MODES = {mode: mode for mode in ("ATTRIBUTES", "TRIANGLES", "INDICES")}


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 3.4028235e38


class JsonObject:
    """A JSON object with its JSON Pointer. Its methods check the types of the members that they return."""

    def __init__(self, file: GltfFile, members: dict[str, Any], pointer: str = "") -> None:
        self.file = file
        self.members = members
        self.pointer = pointer

    def place(self, *steps: str | int) -> Place:
        return {"pointer": self.pointer + pointer_of(steps)}

    def error(self, key: str, what: str) -> InputError:
        return self.file.context.error(f"{self.pointer}/{key} {what}".lstrip("/"), **self.place(key))

    def __contains__(self, key: str) -> bool:
        return self.members.get(key) is not None

    def get(self, key: str, kind: type, default: Any = None) -> Any:
        """Return a member, which must have the type `kind`. The member is required unless it has a default."""
        if key not in self:
            if default is None:
                raise self.error(key, "is missing")
            return default
        value = self.members[key]
        value = int(value) if kind is int and isinstance(value, float) and value.is_integer() else value
        if type(value) is not kind or (isinstance(value, int) and not 0 <= value < 1 << 48):
            raise self.error(key, f"must be {TYPE_NAMES[kind]}")
        return value

    def numbers(self, key: str, *default: float) -> list[float]:
        """Return a number or a vector member as a list, which must be as long as `default`."""
        if key not in self:
            return list(default)
        given = self.members[key] if len(default) > 1 else [self.members[key]]
        has_right_length = isinstance(given, list) and len(given) == len(default)
        if not has_right_length or not all(map(is_number, given)):
            raise self.error(key, f"must be {f'{len(default)} numbers' if default[1:] else 'a number'}")
        return list(map(float, given))

    def number_list(self, key: str) -> list[float]:
        given = self.get(key, list, [])
        if not all(map(is_number, given)):
            raise self.error(key, "must be a list of numbers")
        return list(map(float, given))

    def choice(self, key: str, choices: Mapping[Any, _Choice], default: Any = None) -> _Choice:
        """Look a member up in `choices`, and raise if it is not there."""
        given = self.get(key, type(next(iter(choices))), default)
        if given not in choices:
            raise self.error(key, f"must be one of {', '.join(map(str, choices))}, not {given}")
        return choices[given]

    def child(self, *keys: str) -> JsonObject:
        """Return the object at a path of keys, or an empty object if it is absent."""
        node = JsonObject(self.file, self.get(keys[0], dict, {}), self.place(keys[0])["pointer"])
        return node.child(*keys[1:]) if keys[1:] else node

    def item(self, key: str, index: int) -> JsonObject:
        members = self.members[key][index]
        if not isinstance(members, dict):
            raise self.error(key, "must be a list of objects")
        return JsonObject(self.file, members, self.place(key, index)["pointer"])

    def items(self, key: str) -> Iterator[JsonObject]:
        return (self.item(key, index) for index in range(len(self.get(key, list, []))))

    def _indexed_item(self, key: str, index: Any, collection: str) -> JsonObject:
        count = len(self.file.root.get(collection, list, []))
        if type(index) is not int or not 0 <= index < count:
            raise self.error(key, f"is {index}, and the file has {count} {collection}")
        return self.file.root.item(collection, index)

    def follow(self, key: str, collection: str) -> JsonObject:
        """Read a member as an index, and return that object from a top-level `collection`."""
        return self._indexed_item(key, self.get(key, int), collection)

    def follow_all(self, key: str, collection: str) -> list[JsonObject]:
        return [self._indexed_item(key, index, collection) for index in self.get(key, list, [])]


def _is_fallback(buffer: JsonObject) -> bool:
    """Tell whether a buffer is a placeholder for meshopt-compressed data, and so need not exist."""
    return "uri" not in buffer or any(
        buffer.child("extensions", each).get("fallback", bool, False) for each in MESHOPT
    )


def _parse_json(text: str, context: ImportContext) -> Any:
    place = Place()
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause, place = error.msg, Place(line=error.lineno, column=error.colno)
    except ValueError as error:  # an integer with too many digits
        cause = str(error)
    except RecursionError:
        cause = "it nests too deeply"
    raise context.error(f"this is not JSON: {cause}", None, "invalid-json", **place)


class GltfFile:
    """A .gltf or .glb file, with its buffers and images."""

    def __init__(self, context: ImportContext) -> None:
        self.context = context
        self._buffers: dict[str, memoryview] = {}
        self._decompressed = 0
        data = memoryview(context.contents(limit=MAX_BINARY_SIZE))
        is_binary = bytes(data[:4]) == b"glTF"
        source, self._binary = self._chunks(data) if is_binary else (data, None)
        text = context.text(source).rstrip("\0")
        members = _parse_json(text, context)
        self.places = JsonPlaces(text)
        self._has_lines = not is_binary
        context.locate = self.locate
        self.root = JsonObject(self, members if isinstance(members, dict) else {})
        version = self.root.child("asset").get("version", str)
        if not version.startswith("2"):
            raise context.error(f"this is glTF {version}, and only 2 is read", None, "unsupported-version")

    def locate(self, pointer: str, *, of_key: bool = False) -> Place:
        """Return the place of a value, or of its key. In a GLB, the place has a pointer but no line."""
        return self.places.place(pointer, of_key=of_key) if self._has_lines else {"pointer": pointer}

    def _chunks(self, data: memoryview) -> tuple[memoryview, memoryview | None]:
        """Split a GLB into its JSON and its binary chunk."""
        version, length = struct.unpack_from("<2I", data, 4) if len(data) >= 20 else (2, 20)
        if version != 2:
            raise self.context.error(
                f"this is GLB {version}, and only 2 is read", None, "unsupported-version"
            )
        chunks: dict[bytes, memoryview] = {}
        at = 12
        while at + 8 <= length <= len(data):
            size, kind = struct.unpack_from("<I4s", data, at)
            chunks.setdefault(kind, data[at + 8 : at + 8 + size])
            at += 8 + size
        if max(at, length) > len(data) or b"JSON" not in chunks:
            raise self.context.error("the GLB file is cut short, or its header is damaged")
        return chunks[b"JSON"], chunks.get(b"BIN\0")

    def path_of(self, uri: str) -> str:
        """Decode a URI to a path. Some exporters do not escape file names, so a literal match is tried too."""
        is_literal = "%" in uri and os.path.isfile(self.context.path.parent / uri)  # noqa: PTH113 (never raises)
        decoded = unquote(uri, errors="surrogateescape").removeprefix("file://")
        return uri if is_literal and not os.path.isfile(self.context.path.parent / decoded) else decoded  # noqa: PTH113

    def _data_uri(self, node: JsonObject) -> bytes:
        head, _, body = node.get("uri", str).partition(",")
        try:
            return (
                base64.b64decode(unquote_to_bytes(body) + b"==")
                if head.endswith(";base64")
                else unquote_to_bytes(body)
            )
        except (binascii.Error, UnicodeError):
            raise node.error("uri", "is not valid Base64") from None

    def _buffer(self, buffer: JsonObject) -> bytes | memoryview:
        if "uri" not in buffer and self._binary is not None:
            return self._binary
        uri = buffer.get("uri", str)
        if uri.startswith("data:"):
            return self._data_uri(buffer)
        if path := self.context.find(self.path_of(uri), **buffer.place("uri")):
            return self.context.contents(path, MAX_BINARY_SIZE)
        raise buffer.error("uri", f'names "{uri}", which cannot be found')

    def view(self, view: JsonObject) -> memoryview:
        """Return the bytes of a buffer view."""
        packed = next(
            (view.child("extensions", each) for each in MESHOPT if each in view.child("extensions")), None
        )
        if packed is None or not _is_fallback(view.follow("buffer", "buffers")):
            return self._view_bytes(view)
        if view.pointer not in self._buffers:
            self._buffers[view.pointer] = self._decompress(packed)
        return self._buffers[view.pointer]

    def decoder(self, module: str) -> Any:
        """Import an optional package. If it is not installed, only this file fails."""
        try:
            return require_extra(module)
        except MissingExtra as error:
            raise self.context.error(str(error), code="missing-extra") from None

    def _decompress(self, packed: JsonObject) -> memoryview:
        data, count, stride = (
            self._view_bytes(packed),
            packed.get("count", int),
            packed.get("byteStride", int),
        )
        mode, kind = packed.choice("mode", _MESHOPT_MODES), packed.get("filter", str, "NONE")
        self._decompressed += count * stride
        if self._decompressed > MAX_BINARY_SIZE:
            raise self.context.error(
                f"its meshes unpack to more than {MAX_BINARY_SIZE >> 20} MB",
                None,
                "limit-exceeded",
                **packed.place(),
            )
        if count * stride > _MAX_MESHOPT_RATIO * len(data):  # the decoder would allocate it all first
            raise packed.error("byteLength", f"is too short for {count} elements")
        meshopt = self.decoder("meshopt")
        try:
            return memoryview(meshopt.decode_gltf_buffer(bytes(data), count, stride, mode, kind).tobytes())
        except (ValueError, RuntimeError, LookupError, TypeError) as error:
            raise packed.error("buffer", f"cannot be decompressed: {error}") from None

    def _view_bytes(self, view: JsonObject) -> memoryview:
        buffer = view.follow("buffer", "buffers")
        if buffer.pointer not in self._buffers:
            self._buffers[buffer.pointer] = memoryview(self._buffer(buffer))
        start, length = view.get("byteOffset", int, 0), view.get("byteLength", int)
        if start + length > len(self._buffers[buffer.pointer]):
            raise view.error("byteLength", "runs past the end of its buffer")
        return self._buffers[buffer.pointer][start : start + length]

    def image(self, image: JsonObject) -> SourceImage:
        uri = image.get("uri", str, "" if "bufferView" in image else None)
        if uri and not uri.startswith("data:"):
            return self.context.image(self.path_of(uri), **image.place("uri"))
        name = image.get("name", str, "") or f"image_{image.pointer.rpartition('/')[2]}"
        if not name.lower().endswith((".png", ".jpeg", *_IMAGE_SUFFIXES.values())):
            media_type = uri[5:40].partition(";")[0] or image.get("mimeType", str, "")
            name += _IMAGE_SUFFIXES.get(media_type, ".png")

        def data() -> bytes | memoryview:
            return self._data_uri(image) if uri else self.view(image.follow("bufferView", "bufferViews"))

        return self.context.embedded(image.pointer, name, data, **image.place())
