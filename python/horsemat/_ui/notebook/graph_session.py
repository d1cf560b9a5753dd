"""The editing session for a MaterialX file: its changes, their history, and saving. It does not depend on widgets."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from horsemat._base.errors import Error, InputError, UsageError, require_known
from horsemat._base.files import StrPath, absolute, as_path, display_path, write_atomically
from horsemat._formats.materialx.node_inputs import PortValue
from horsemat._formats.materialx.stored_graph import StoredGraph
from horsemat._model.document import parameter_entry
from horsemat._model.image import decode_image
from horsemat._model.material import Material, definition_of, document_of, handle_of
from horsemat._model.shader_info import Parameter, ShaderInfo
from horsemat._sources.file_watch import FileWatch
from horsemat._sources.graph_draft import MAIN, Draft
from horsemat._sources.graph_materials import Built

from .history import History
from .session import EditSession


def ports_of(material: Material) -> Mapping[str, str]:
    """Return the name path of the port behind each parameter of a graph's material."""
    graph = StoredGraph.from_metadata(material.metadata)
    return {name: port for name, port in graph.ports.items() if name in material} if graph else {}


def set_ports(material: Material, values: Mapping[str, Any]) -> bool:
    """Set the parameters behind these ports, and return True.

    If any port has no parameter that accepts its value, change nothing and return False.
    """
    parameters = handle_of(material).shader().parameters
    by_port = {port: parameters[name] for name, port in ports_of(material).items()}
    entries = {}
    for port, value in values.items():
        if port not in by_port or by_port[port].takes_texture or value is None:
            return False
        least, most = by_port[port].range
        numbers = value if isinstance(value, tuple | list) else [value]
        if (least is not None and min(numbers) < least) or (most is not None and max(numbers) > most):
            return False
        entries[by_port[port].name] = parameter_entry(by_port[port], value)
    document = document_of(material)
    definition_of(material).replace({**document, "parameters": document.get("parameters", {}) | entries})
    return True


def _bytes_on_disk(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() else None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


class GraphSession:
    """Edits the values of a .mtlx file. Each step of its history is a Draft, and `material` shows the current one."""

    def __init__(self, path: Path, name: str | None = None, allow: tuple[Path, ...] = ()) -> None:
        self.path = path.absolute()
        self._allow = allow
        self._watch = FileWatch()
        draft = Draft.read(self.path, self._watch, self._allow)
        self.name, built = self._first_material(draft, name)
        self.material = built.material
        self.history = History(draft, self._apply)
        self.generation = 0
        """The number of times that the material has been rebuilt."""
        self._document = document_of(self.material)
        self._warnings = list(map(str, built.warnings))
        self._notice = ""
        self._on_disk = dict(draft.files)
        self._warned: dict[Path, bytes] = {}  # the changes on disk that the user has been warned about
        self._disk_error: Error | None = None

    @staticmethod
    def _first_material(draft: Draft, name: str | None) -> tuple[str, Built]:
        """Build the material of this name or, with none, the first that has no errors."""
        if name is not None:
            require_known("material", [name], draft.roots)
        errors = []
        for each in draft.roots if name is None else [name]:
            try:
                return each, draft.build(each)
            except InputError as error:
                errors.append(error)
        raise errors[0]

    @property
    def draft(self) -> Draft:
        return self.history.now

    @property
    def names(self) -> list[str]:
        return list(self.draft.original.roots)

    @property
    def shader(self) -> ShaderInfo:
        return handle_of(self.material).shader()

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        """The parameters that the file can store. Images that have no group come last, in a group of their own."""
        ports = ports_of(self.material)
        own = [each for name, each in self.shader.parameters.items() if name in ports and name != "height"]
        images = {
            each.name: replace(each, group="Images") for each in own if each.is_texture and not each.group
        }
        return {each.name: each for each in own if each.name not in images} | images

    @property
    def notes(self) -> list[str]:
        """The notices and warnings to display."""
        return [*filter(None, [self._notice]), *self._warnings]

    def _file(self, key: str) -> Path:
        return Path(key) if key != MAIN else self.path

    def _unsaved(self) -> dict[str, bytes]:
        return {key: data for key, data in self.draft.contents.items() if data != self._on_disk.get(key)}

    @property
    def state(self) -> str:
        """The status text for unsaved changes. If some of them belong in an included file, it names the files."""
        unsaved = list(self._unsaved())
        if unsaved in ([], [MAIN]):
            return "Not saved" if unsaved else ""
        return f"Not saved: {', '.join(self._file(key).name for key in unsaved)}"

    # ---- Changes

    def _rebuild(self, draft: Draft, name: str) -> None:
        name, built = self._first_material(draft, name if name in draft.roots else None)
        definition_of(self.material).replace(document_of(built.material))
        self.name = name
        self._document = document_of(self.material)
        self._warnings = list(map(str, built.warnings))
        self.generation += 1

    def _apply(self, draft: Draft) -> None:
        """Update the material to match a draft. If only parameters differ, the shader is kept."""
        now = self.draft
        ports = {
            port
            for port in (*now.changes, *draft.changes)
            if now.changes.get(port) != draft.changes.get(port)
        }
        if draft.original is now.original and set_ports(
            self.material, {port: draft.value(port) for port in ports}
        ):
            self._document = document_of(self.material)
        else:
            self._rebuild(draft, self.name)
        self._notice = ""

    def choose(self, name: str) -> None:
        """Switch to another of the file's materials. The changes to all of them are kept."""
        self._rebuild(self.draft, name)

    def is_set(self, name: str) -> bool:
        """Tell whether a parameter differs from the file."""
        return ports_of(self.material).get(name) in self.draft.changes

    def set_input(self, port: str, value: PortValue | list[float]) -> None:
        self.history.step(
            self.draft.with_value(port, tuple(value) if isinstance(value, list) else value), port
        )

    def reset_input(self, port: str) -> None:
        self.history.step(self.draft.without(port))

    def set_value(self, name: str, value: Any) -> None:
        self.set_input(ports_of(self.material)[name], value)

    def set_texture(self, name: str, files: list[bytes]) -> None:
        if len(files) != 1:
            raise InputError(f"{name} takes one image, not {len(files)}")
        decode_image(files[0])  # raises for a damaged image
        self.history.step(self.draft.with_image(ports_of(self.material)[name], files[0]))

    def reset(self, name: str) -> None:
        """Reset a parameter to its value in the file."""
        self.reset_input(ports_of(self.material)[name])

    # ---- Files

    def _check_new_name(self, path: Path) -> None:
        if os.path.lexists(path):
            raise InputError(f"{path} exists, and is not this material's file; choose another name")
        if path.suffix.lower() == ".json":
            return
        if path.suffix.lower() != ".mtlx":
            raise UsageError(f"a graph is saved as NAME.mtlx or NAME.material.json, not as {path.name}")
        if included := [Path(key).name for key in self._unsaved() if key != MAIN]:
            raise InputError(
                f"some of the changes belong in {', '.join(included)}, which {self.path.name} includes too; "
                "save under the old name first, or reset those values"
            )
        is_moved = os.path.realpath(path.parent) != os.path.realpath(self.path.parent)
        if is_moved and self.draft.names_other_files:
            raise InputError(
                f"{self.path.name} refers to other files by paths that would break in another folder; "
                "save it in its current folder, or use hm.convert"
            )

    def _check_unchanged(self, unsaved: Mapping[str, bytes]) -> None:
        """Raise if a file that is to be written has changed on disk.

        Each change raises once, so a second save overwrites it.
        """
        changed = {}
        for key, wanted in unsaved.items():
            path = self._file(key)
            found = _bytes_on_disk(path)
            if found is not None and found not in (wanted, self._on_disk.get(key), self._warned.get(path)):
                changed[path] = found
        if changed:
            self._warned |= changed
            lines = (
                f"{display_path(each)} has changed on disk; save again to overwrite it" for each in changed
            )
            raise InputError("\n".join(lines))

    def save(self, path: StrPath) -> None:
        """Write each change into the file that holds its port.

        A path that ends in .json saves a copy of the material.
        """
        path, draft, unsaved = Path(absolute(as_path(path))), self.draft, self._unsaved()
        if str(path) == absolute(self.path):
            path = self.path
            if _bytes_on_disk(path) != draft.contents[MAIN] and (self._disk_error or not path.exists()):
                unsaved[MAIN] = draft.contents[MAIN]  # the file has been broken or deleted
            self._check_unchanged(unsaved)
        else:
            self._check_new_name(path)
            if path.suffix.lower() == ".json":
                self.material.copy().save(path)
                self._notice = f"Saved a copy as {display_path(path)}"
                return
            unsaved = {MAIN: draft.contents[MAIN]}
        draft.check()
        for image, data in draft.images.items():
            write_atomically(image, data, is_source=True)
        for key, data in unsaved.items():
            write_atomically(path if key == MAIN else key, data, is_source=True)
            self._on_disk[key] = data
        self.path, self._warned = path, {}
        self._watch.add(path)
        self._notice = (
            f"Saved {', '.join(self._file(key).name for key in unsaved)}" if unsaved.keys() - {MAIN} else ""
        )
        self.history.now = Draft(path, self._watch, self._allow, draft.contents)
        self.history.end_gesture()

    def sync_from_code(self) -> bool:
        """Record a change that Python code has made to the material, as an undoable step.

        Return whether there was one.
        """
        found, known = document_of(self.material), self._document
        if found == known:
            return False
        now = self.material.parameters
        definition_of(self.material).replace(known)
        before, ports, draft = self.material.parameters, ports_of(self.material), self.draft
        refused = [key for key in {*found, *known} - {"parameters"} if found.get(key) != known.get(key)]
        for name, old in before.items():
            if now.get(name) == old:
                continue
            if name not in ports or not isinstance(now.get(name), int | float | tuple):
                refused.append(name)
                continue
            try:
                draft = draft.with_value(ports[name], now[name])
            except InputError:
                refused.append(name)
        try:
            self.history.step(draft)
        except InputError as error:
            self._notice = str(error)
        if refused:
            self._notice = (
                f"The change to {', '.join(refused)} was undone, since {self.path.name} cannot store it"
            )
        return True

    def _reload(self, changed: set[str]) -> bool:
        """Reload after the files in `changed` have changed. Return whether the material was updated."""
        fresh = Draft.read(self.path, self._watch, self._allow)
        if fresh.files == self._on_disk:
            if changed <= {absolute(self._file(key)) for key in fresh.files} and not self._disk_error:
                return False  # nothing differs, as after our own save
            self._rebuild(self.draft, self.name)
            return True
        draft, lost = self.draft.moved_onto(fresh)
        self.history.step(draft)
        self._on_disk = dict(fresh.files)
        if lost:
            self._notice = f"The edit on disk replaces your change to {', '.join(lost)}; Undo brings it back"
        return True

    def sync_from_file(self) -> bool:
        """Reload if the file, its includes or its images have changed, and reapply the unsaved values.

        Return whether the material was updated. If the file has errors, nothing changes, and every call raises
        until the file is fixed.
        """
        if changed := self._watch.changed():
            try:
                has_changed = self._reload(changed)
            except Error as error:
                self._disk_error = error
            else:
                self._disk_error = None
                return has_changed
        if self._disk_error:
            raise self._disk_error.with_traceback(None)
        return False


Session: TypeAlias = EditSession | GraphSession
