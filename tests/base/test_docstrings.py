"""The docstrings that make the Python reference, for the names below the tools' layer."""

import inspect
import re
import textwrap

import pytest

import horsemat as hm

NAMES = [
    name
    for name in hm.__all__
    if name != "presets" and not getattr(hm, name).__module__.startswith(("horsemat._tools", "horsemat._ui"))
]


def documented(name):
    """Yield a public object, and its own public methods and properties."""
    yield (public := getattr(hm, name))
    for member, value in vars(public).items() if inspect.isclass(public) else ():
        if not member.startswith("_") and (inspect.isroutine(value) or isinstance(value, property)):
            yield getattr(public, member)


@pytest.mark.parametrize("name", NAMES)
def test_every_parameter_is_explained_and_every_example_runs(name):
    for each in documented(name):
        text = inspect.getdoc(each)
        assert text, each
        if callable(each) and not (inspect.isclass(each) and issubclass(each, Exception)):
            for parameter in inspect.signature(each).parameters.keys() - {"self", "options"}:
                assert re.search(rf"(?m)^    \**{parameter}: ", text), (each, parameter)
        for example in re.findall(r"(?s)```python\n(.*?)```", text):
            exec(textwrap.dedent(example), {})
