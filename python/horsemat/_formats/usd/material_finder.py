"""Finding the materials of a stage, in each variant that changes them."""

from __future__ import annotations

from typing import Any, NamedTuple

from horsemat._base.extras import require_extra
from horsemat._formats.import_context import ImportContext
from horsemat._formats.notes import once

from .attributes import first_value, terminal
from .materialx_files import DocumentMaterial, MaterialXFiles
from .materialx_nodes import authored_inputs, overrides_under
from .prims import authored_path
from .variants import Choice, unread_sets


def _fingerprint(material: Any) -> str:
    """Describe a material and everything that feeds it, so that two variants can be compared."""
    usd = require_extra("pxr.Usd")
    prims = list(usd.PrimRange(material, usd.TraverseInstanceProxies(usd.PrimIsActive)))
    seen, found = set(prims), []
    for prim in prims:
        for attribute in prim.GetAuthoredAttributes():
            targets = attribute.GetConnections()
            found.append((attribute.GetPath(), first_value(attribute), attribute.GetColorSpace(), targets))
            for target in targets:
                if (source := prim.GetStage().GetPrimAtPath(target.GetPrimPath())) and source not in seen:
                    seen.add(source)
                    prims.append(source)
    return repr(found)


class Version(NamedTuple):
    """A material's prim under one choice of variants."""

    choice: Choice
    source: DocumentMaterial | None
    """The MaterialX material that it overrides."""


class MaterialFinder:
    """Finds the materials of a stage, and reports the variants and overrides that are not read."""

    def __init__(self, documents: MaterialXFiles, context: ImportContext) -> None:
        self._documents = documents
        self._note = once(context.note)
        self._unchanged: set[tuple[Any, str]] = set()
        self.versions: dict[Any, dict[object, Version]] = {}
        """The distinct versions of each material, by its path."""

    def _add_version(self, prim: Any, choice: Choice, source: DocumentMaterial | None) -> None:
        key = (source, _fingerprint(prim)) if choice else None
        self.versions.setdefault(prim.GetPath(), {}).setdefault(key, Version(choice, source))

    def _has_lost_inputs(self, prim: Any) -> bool:
        """Tell whether a prim that is not read as a material has overrides for a MaterialX file, which will be lost."""
        if not self._documents.paths or not authored_inputs(prim):
            return False
        return prim.GetTypeName() == "Material" or self._documents.is_outside_materials(prim)

    def add(self, prim: Any, choice: Choice) -> None:
        chosen = {(each.path, each.variant_set) for each in choice}
        for name, selected in unread_sets(prim):
            if (prim.GetPath(), name) not in chosen:
                read = f'only "{selected}" is read' if selected else "none is selected, and none is read"
                self._note("dropped-feature", f'of the variants of "{name}" on "{prim.GetName()}", {read}')
        if not prim.IsActive():
            return
        is_material = prim.GetTypeName() == "Material"
        if is_material and (not self._documents.paths or terminal(prim, "surface", "", "mtlx")):
            self._add_version(prim, choice, None)
        elif source := self._documents.material_at(prim):
            if overrides_under(prim):
                self._add_version(prim, choice, source)
            else:
                self._unchanged.add(source[:2])
        elif is_material and terminal(prim, "surface", "mdl"):
            self._add_version(prim, choice, None)
        elif self._has_lost_inputs(prim):
            self._note("dropped-feature", f"the inputs of {authored_path(prim)} are left out")

    @property
    def replaced(self) -> set[tuple[Any, str]]:
        """The file and name of each MaterialX material that the stage uses only with overrides."""
        sources = (each.source for versions in self.versions.values() for each in versions.values())
        return {each[:2] for each in sources if each and not each.is_derived} - self._unchanged
