"""MaterialX documents for the tests of editing."""

TINTED = """<?xml version="1.0"?>
<materialx version="1.39" colorspace="lin_rec709">
  <!-- <input name="amount" type="float" value="9" /> -->
  <nodegraph name="pattern">
    <input name="amount" type="float" value="1.00" uimin="0" uimax="1" uiname="How much" uifolder="Look" />
    <input name="tint" type="color3" value="1,0,0" uifolder="Look" />
    <multiply name="tinted" type="color3">
      <input name="in1" type="color3" interfacename="tint" />
      <input name="in2" type="float" interfacename="amount" />
    </multiply>
    <constant name="blue" type="color3">
      <input name="value" type="color3" value="0, 0, 1" />
    </constant>
    <mix name="blend" type="color3">
      <input name="bg" type="color3" nodename="tinted" />
      <input name="fg" type="color3" nodename="blue" />
    </mix>
    <output name="out" type="color3" nodename="blend" />
  </nodegraph>
  <surface_unlit name="shader" type="surfaceshader">
    <input name="emission_color" type="color3" nodegraph="pattern" output="out" />
  </surface_unlit>
  <surfacematerial name="paint" type="material">
    <input name="surfaceshader" type="surfaceshader" nodename="shader" />
  </surfacematerial>
</materialx>
"""
"""Pure red, through a graph."""


def mtlx(body, version="1.39"):
    return f'<materialx version="{version}" colorspace="lin_rec709">\n{body}\n</materialx>\n'


def unlit(name, color):
    """A material, and its shader. `color` is the attribute that gives the shader its colour."""
    return f"""
  <surface_unlit name="{name}_shader" type="surfaceshader">
    <input name="emission_color" type="color3" {color} />
  </surface_unlit>
  <surfacematerial name="{name}" type="material">
    <input name="surfaceshader" type="surfaceshader" nodename="{name}_shader" />
  </surfacematerial>"""


def tangle(count):
    """A document with this many nodes, each fed by two earlier ones."""
    nodes = [f'<constant name="n{index}" type="color3" />' for index in range(8)]
    for index in range(8, count):
        sources = (index - 8, index - 1 if index % 8 else max(index - 27, 0))
        inputs = (
            f'<input name="in{n}" type="color3" nodename="n{each}" />' for n, each in enumerate(sources, 1)
        )
        nodes.append(f'<add name="n{index}" type="color3">{"".join(inputs)}</add>')
    return mtlx("\n".join(nodes) + unlit("tangle", f'nodename="n{count - 1}"'))
