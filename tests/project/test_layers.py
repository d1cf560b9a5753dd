"""Both halves are in layers, and nothing reaches up or into another module's private names."""

import ast
import graphlib
import re

from helpers import ROOT

C_LAYERS = [
    "core",
    "image",
    "mesh",
    "trace",
    "shader",
    "material",
    "asset",
    "raster",
    "cpu",
    "gpu",
    "render",
    "preview",
    "api",
]
C_SOURCES = ROOT / "libhorsemat/src"

PYTHON_LAYERS = ["_base", "_native", "_report", "_model", "_formats", "_sources", "_render", "_tools", "_ui"]
PACKAGE = ROOT / "python/horsemat"

# These methods belong on the objects, but need what is built on them. Each imports one module, when it is called.
REACHING_UP = {
    ("_model.material", "_repr_html_"): "_ui.html",
    ("_model.material", "_repr_png_"): "_ui.html",
    ("_model.shader", "_repr_html_"): "_ui.html",
    ("_sources.library", "_repr_html_"): "_ui.html",
    ("_sources.library", "page"): "_ui.html",
    ("_model.mesh", "load"): "_sources.models",
    ("_model.scene", "load"): "_sources.models",
}

MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path.parent != PACKAGE or path.stem == "_native"
}
TREES = {name: ast.parse(path.read_text("utf-8")) for name, path in MODULES.items()}


def imports_under(node, module, function=None):
    """Yields each module of ours that is imported, with the name taken from it and the function that does so."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import):
            assert not any(each.name.startswith("horsemat") for each in child.names), module
        elif isinstance(child, ast.ImportFrom) and (child.level or child.module.startswith("horsemat")):
            folder = MODULES[module].relative_to(PACKAGE).parts[: -child.level] if child.level else ()
            parts = [*folder, *(child.module or "").removeprefix("horsemat").split(".")]
            for each in child.names:
                whole = ".".join(filter(None, [*parts, each.name]))
                yield (whole, None, function) if whole in MODULES else (*whole.rsplit(".", 1), function)
        yield from imports_under(
            child, module, child.name if isinstance(child, ast.FunctionDef) else function
        )


IMPORTS = {name: list(imports_under(tree, name)) for name, tree in TREES.items()}
GRAPH = {
    name: {target for target, _, function in found if REACHING_UP.get((name, function)) != target}
    for name, found in IMPORTS.items()
}


def layer_of(module):
    return PYTHON_LAYERS.index(module.partition(".")[0])


def test_a_c_folder_includes_only_the_folders_before_it():
    assert sorted(path.name for path in C_SOURCES.iterdir()) == sorted(C_LAYERS)
    for path in C_SOURCES.rglob("*.[ch]"):
        layer = C_LAYERS.index(path.relative_to(C_SOURCES).parts[0])
        included = re.findall(r'#include "(\w+)/', path.read_text())
        assert all(C_LAYERS.index(name) <= layer for name in included), path


def test_the_device_interface_knows_nothing_of_materials():
    for path in (C_SOURCES / "gpu").rglob("*.[ch]"):
        assert not re.search(r'#include "(material|asset)/', path.read_text()), path


def test_a_python_layer_imports_only_the_layers_before_it():
    assert {name.partition(".")[0] for name in MODULES} == set(PYTHON_LAYERS)
    assert [(name, each) for name in GRAPH for each in GRAPH[name] if layer_of(each) > layer_of(name)] == []


def test_no_imports_form_a_cycle():
    order = list(graphlib.TopologicalSorter(GRAPH).static_order())  # raises CycleError, with the cycle
    assert set(order) == set(MODULES)


def test_each_exception_is_still_needed():
    for (module, method), target in REACHING_UP.items():
        assert any((each, function) == (target, method) for each, _, function in IMPORTS[module])


def test_no_import_is_hidden_in_a_string():
    users = {
        name
        for name, path in MODULES.items()
        if re.search(r"import_module|__import__", path.read_text("utf-8"))
    }
    # Optional packages, the generated declarations, and the commands, which nothing else imports.
    assert users == {"_base.codecs", "_base.extras", "_native", "_ui.cli"}


def is_private(name):
    return name.startswith("_") and not name.endswith("_")


def test_no_module_reaches_into_the_private_names_of_another():
    of_the_standard_library = {"_replace", "_asdict", "_getframe", "_exit"}
    for name, tree in TREES.items():
        nodes = list(ast.walk(tree))
        attributes = [each for each in nodes if isinstance(each, ast.Attribute)]
        own = {each.name for each in nodes if isinstance(each, ast.FunctionDef)}
        own |= {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
        own |= {
            each.attr
            for each in attributes
            if isinstance(each.ctx, ast.Store) and getattr(each.value, "id", "") == "self"
        }
        used = {each.attr for each in attributes} - own - of_the_standard_library
        used |= {taken for _, taken, _ in IMPORTS[name] if taken}
        assert list(filter(is_private, used)) == [], name


def test_one_module_touches_cffi():
    assert [name for name, path in MODULES.items() if re.search(r"ffi\b", path.read_text("utf-8"))] == [
        "_native"
    ]


def test_the_tests_mirror_the_layers():
    folders = {path.parent.name for path in (ROOT / "tests").rglob("test_*.py")}
    assert folders == {"project", *(each[1:] for each in PYTHON_LAYERS if each != "_native")}
