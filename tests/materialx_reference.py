"""Draws a document's pattern outputs with MaterialX's GlslRenderer, on a square that lies as horsemat's plane does.

That gives what its TextureBaker does for UV patterns, and also has the positions and normals that solid ones need.

    xvfb-run -a python materialx_reference.py OUT.npz SIZE ROOT_FOLDER DOCUMENT...

Each array is linear RGB, top row first, under the key "DOCUMENT:PATH_OF_OUTPUT". One that MaterialX fails on is left
out.
"""

import ctypes
import math
import os
import sys
import tempfile
from pathlib import Path

import MaterialX as mx
import numpy as np
from MaterialX import PyMaterialXGenGlsl, PyMaterialXGenShader, PyMaterialXRender, PyMaterialXRenderGlsl


def generator_context(document):
    generator = PyMaterialXGenGlsl.GlslShaderGenerator.create()
    colors = PyMaterialXGenShader.DefaultColorManagementSystem.create("genglsl")
    colors.loadLibrary(document)
    generator.setColorManagementSystem(colors)
    units, converters = PyMaterialXGenShader.UnitSystem.create("genglsl"), mx.UnitConverterRegistry.create()
    for each in map(document.getUnitTypeDef, ("distance", "angle")):
        converters.addUnitConverter(each, mx.LinearUnitConverter.create(each))
    units.loadLibrary(document)
    units.setUnitConverterRegistry(converters)
    generator.setUnitSystem(units)
    context = PyMaterialXGenShader.GenContext(generator)
    context.registerSourceCodeSearchPath(mx.getDefaultDataSearchPath())
    options = context.getOptions()
    options.fileTextureVerticalFlip = True
    options.targetColorSpaceOverride, options.targetDistanceUnit = "lin_rec709", "meter"
    return generator, context


SQUARE = """v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1
f 1/1/1 2/2/1 3/3/1\nf 1/1/1 3/3/1 4/4/1\n"""


def add_square(renderer):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "square.obj").write_text(SQUARE)
        renderer.getGeometryHandler().loadGeometry(f"{folder}/square.obj", False)
    camera, eye = renderer.getCamera(), mx.Vector3(0, 0, 1 / math.tan(math.radians(15)))
    camera.setWorldMatrix(mx.Matrix44.IDENTITY)
    camera.setViewMatrix(camera.createViewMatrix(eye, mx.Vector3(0, 0, 0), mx.Vector3(0, 1, 0)))
    camera.setProjectionMatrix(camera.createOrthographicMatrix(-1, 1, -1, 1, 1, 9))


def main(target, size, root, *paths):
    # MaterialX always asks for anisotropic filtering, with which Mesa 22's llvmpipe blurs even a square view.
    os.environ["MESA_EXTENSION_OVERRIDE"] = (
        "-GL_EXT_texture_filter_anisotropic -GL_ARB_texture_filter_anisotropic"
    )
    library, size, pictures = mx.createDocument(), int(size), {}
    mx.loadLibraries(mx.getDefaultDataLibraryFolders(), mx.getDefaultDataSearchPath(), library)
    renderer = PyMaterialXRenderGlsl.GlslRenderer.create(size, size, PyMaterialXRender.BaseType.FLOAT)
    renderer.initialize()
    images = PyMaterialXRenderGlsl.GLTextureHandler.create(PyMaterialXRender.StbImageLoader.create())
    renderer.setImageHandler(images)
    add_square(renderer)
    for path in paths:
        document = mx.createDocument()
        mx.readFromXmlFile(document, path)
        graphs = [each for each in document.getNodeGraphs() if not each.getNodeDefString()]
        outputs = [output for holder in (document, *graphs) for output in holder.getOutputs()]
        document.importLibrary(library)
        search = mx.FileSearchPath(root)
        search.append(str(Path(path).parent))
        images.setSearchPath(search)
        generator, context = generator_context(document)
        for output in outputs:
            try:
                renderer.createProgram(generator.generate("reference", output, context))
                renderer.render()
            except Exception as error:
                print(f"{path}: {output.getNamePath()}: {str(error)[:100]}")
                continue
            image = renderer.captureImage(None)
            texels = ctypes.cast(image.getResourceBuffer(), ctypes.POINTER(ctypes.c_float))
            pictures[f"{path}:{output.getNamePath()}"] = np.ctypeslib.as_array(texels, (size, size, 4))[
                ::-1, :, :3
            ].astype(np.float16)
    np.savez(target, **pictures)


if __name__ == "__main__":
    main(*sys.argv[1:])
