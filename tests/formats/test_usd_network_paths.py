"""A USD file cannot make horsemat look up a path on a foreign server.

No test names a real server. A local folder that does not exist plays that part, so only a refusal that was decided
from the path's text can call it outside the sources.
"""

from pathlib import Path

import pytest

import horsemat as hm
from helpers import codes, write
from horsemat._formats.usd import network_paths
from horsemat._model.boundary import Boundary

EXPRESSION = '@`"${ROOT}/a.usda"`@'
TEXTURE = f'def "t" {{\nasset inputs:file = {EXPRESSION}\n}}'
MATERIAL = 'def Material "m" {}'
CLIPS = """def "c" (clips = {dictionary default = {
    double2[] active = [(0, 0)]
    asset[] assetPaths = [@./b.usda@]
    string primPath = "/t"
}}) {}"""


def layer(body="", root=None, sublayer=None):
    variables = f'expressionVariables = {{string ROOT = "{root}"}}\n' if root else ""
    sublayers = f"subLayers = [{sublayer}]\n" if sublayer else ""
    return f"#usda 1.0\n(\n{variables}{sublayers})\n{body}\n"


def reference(path):
    return f'def "r" (references = {path}</t>) {{}}'


# Each gives the layers main.usda and b.usda, which lead to a path under `root`.
ROUTES = {
    "sublayer": lambda root: [layer(root=root, sublayer=EXPRESSION)],
    "reference": lambda root: [layer(reference(EXPRESSION), root)],
    "texture": lambda root: [layer(TEXTURE, root)],
    "function": lambda root: [layer(TEXTURE.replace(EXPRESSION, '@`if(True, ${ROOT}, "")`@'), root)],
    "list": lambda root: [
        layer(TEXTURE.replace(EXPRESSION, "@`at(${ROOT}, 0)`@"), root).replace(
            f'string ROOT = "{root}"', f'string[] ROOT = ["{root}"]'
        )
    ],
    "inherited by a sublayer": lambda root: [layer(root=root, sublayer="@./b.usda@"), layer(TEXTURE)],
    "defined by a reference": lambda root: [layer(reference("@./b.usda@")), layer(TEXTURE, root)],
    "overridden in a reference": lambda root: [layer(reference("@./b.usda@"), root), layer(TEXTURE, ".")],
    "plain, behind an expression": lambda root: [
        layer(root=".", sublayer='@`"${ROOT}/b.usda"`@'),
        layer(sublayer=f"@{root}/a.usda@"),
    ],
    "plain, in a clip": lambda root: [layer(CLIPS), layer(TEXTURE.replace(EXPRESSION, f"@{root}/a.png@"))],
}


@pytest.fixture
def server(monkeypatch):
    root = Path("mock-server").absolute().as_posix()
    monkeypatch.setattr(network_paths, "_HAS_NETWORK_PATHS", True)
    monkeypatch.setattr(Boundary, "is_foreign", lambda _, path: Path(path).is_relative_to(root))
    return root


def convert(main, other=None, folder="in"):
    if other:
        write(f"{folder}/b.usda", other)
    return codes(hm.convert(write(f"{folder}/main.usda", main + MATERIAL), f"{folder}-out", jobs=1))


@pytest.mark.parametrize("route", ROUTES)
def test_a_path_on_a_foreign_server_is_refused_before_it_is_resolved(route, server):
    assert "outside-sources" not in convert(*ROUTES[route]("./absent"), folder="harmless")
    assert "outside-sources" in convert(*ROUTES[route](server))


def test_a_variable_that_is_overridden_does_not_count(server):
    assert "outside-sources" not in convert(layer(reference("@./b.usda@"), "."), layer(TEXTURE, server))


def test_an_expression_in_a_value_clip_is_refused(server):
    assert "outside-sources" in convert(layer(CLIPS, server), layer(TEXTURE))
