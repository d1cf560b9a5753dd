"""Draws a cooked folder from its GLSL, with OpenGL and no display. It needs PyOpenGL, NumPy and Pillow."""

import ctypes
import os

import numpy as np
import scene

os.environ["PYOPENGL_PLATFORM"] = "egl"  # PyOpenGL reads it as it is imported
os.environ.setdefault("EGL_PLATFORM", "surfaceless")

from OpenGL import EGL, GL
from OpenGL.raw.GL.VERSION.GL_1_3 import glCompressedTexImage2D

STAGES = {"vert": GL.GL_VERTEX_SHADER, "geom": GL.GL_GEOMETRY_SHADER, "frag": GL.GL_FRAGMENT_SHADER}
WRAPS = {"repeat": GL.GL_REPEAT, "clamp": GL.GL_CLAMP_TO_EDGE, "mirror": GL.GL_MIRRORED_REPEAT}
FILTERS = {"linear": GL.GL_LINEAR, "nearest": GL.GL_NEAREST}
FORMATS = {  # the linear format, and the sRGB one if there is one
    "rgba8": (GL.GL_RGBA8, GL.GL_SRGB8_ALPHA8),
    "rgba16f": (GL.GL_RGBA16F,),
    "bc1": (0x83F0, 0x8C4C),  # of EXT_texture_compression_s3tc
    "bc3": (0x83F3, 0x8C4F),
    "bc4": (GL.GL_COMPRESSED_RED_RGTC1,),
    "bc5": (GL.GL_COMPRESSED_RG_RGTC2,),
    "bc7": (GL.GL_COMPRESSED_RGBA_BPTC_UNORM, GL.GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM),
}


def make_context():
    display = EGL.eglGetDisplay(EGL.EGL_DEFAULT_DISPLAY)
    EGL.eglInitialize(display, None, None)
    EGL.eglBindAPI(EGL.EGL_OPENGL_API)
    version = [EGL.EGL_CONTEXT_MAJOR_VERSION, 3, EGL.EGL_CONTEXT_MINOR_VERSION, 3, EGL.EGL_NONE]
    context = EGL.eglCreateContext(display, EGL.EGLConfig(), EGL.EGL_NO_CONTEXT, (EGL.EGLint * 5)(*version))
    EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, context)


def make_target(size, samples):
    """Create a framebuffer. A single sphere needs no depth buffer, since its back faces are culled."""
    framebuffer, color = GL.glGenFramebuffers(1), GL.glGenRenderbuffers(1)
    GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, color)
    GL.glRenderbufferStorageMultisample(GL.GL_RENDERBUFFER, samples, GL.GL_RGBA16F, size, size)
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
    GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, GL.GL_RENDERBUFFER, color)
    return framebuffer


class Renderer:
    def __init__(self, cooked, size):
        make_context()
        self.cooked, self.size, self.frame = cooked, size, cooked.manifest["frame"]
        self.multisampled, self.resolved = make_target(size, 4), make_target(size, 0)
        self.programs, self.textures = {}, {}
        self.buffers = GL.glGenBuffers(3)
        self.vertex_count = self.bind_mesh()
        GL.glViewport(0, 0, size, size)
        GL.glEnable(GL.GL_CULL_FACE)

    def bind_mesh(self):
        vertices, offset = scene.sphere(self.frame["vertex_inputs"]), 0
        GL.glBindVertexArray(GL.glGenVertexArrays(1))
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, GL.glGenBuffers(1))
        GL.glBufferData(GL.GL_ARRAY_BUFFER, vertices, GL.GL_STATIC_DRAW)
        for each in self.frame["vertex_inputs"]:
            layout = each["floats"], GL.GL_FLOAT, False, vertices.strides[0], ctypes.c_void_p(offset)
            GL.glVertexAttribPointer(each["location"], *layout)
            GL.glEnableVertexAttribArray(each["location"])
            offset += 4 * each["floats"]
        return len(vertices)

    def link(self, stages):
        program = GL.glCreateProgram()
        for stage, file in stages.items():
            shader = GL.glCreateShader(STAGES[stage])
            GL.glShaderSource(shader, self.cooked.read(file).decode())
            GL.glCompileShader(shader)
            GL.glAttachShader(program, shader)
        GL.glLinkProgram(program)
        if not GL.glGetProgramiv(program, GL.GL_LINK_STATUS):
            raise SystemExit(GL.glGetProgramInfoLog(program).decode())
        return program

    def bind_block(self, program, block, data):
        index = GL.glGetUniformBlockIndex(program, block["name"])
        if index != GL.GL_INVALID_INDEX:
            GL.glUniformBlockBinding(program, index, block["slot"])
            GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, block["slot"], self.buffers[block["slot"]])
            GL.glBufferData(GL.GL_UNIFORM_BUFFER, len(data), data, GL.GL_STREAM_DRAW)

    def upload(self, file):
        description, texture = self.cooked.manifest["textures"][file], GL.glGenTextures(1)
        internal = FORMATS[description["format"]][description["srgb"]]
        GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MAX_LEVEL, description["levels"] - 1)
        for level, (width, height, data) in enumerate(self.cooked.levels(file)):
            arguments = GL.GL_TEXTURE_2D, level, internal, width, height, 0
            if description["format"].startswith("bc"):
                glCompressedTexImage2D(*arguments, len(data), data)
            else:
                sample = GL.GL_HALF_FLOAT if description["format"] == "rgba16f" else GL.GL_UNSIGNED_BYTE
                GL.glTexImage2D(*arguments, GL.GL_RGBA, sample, data)
        return texture

    def bind_texture(self, program, binding):
        file, sampler = binding["texture"], binding["sampler"]
        GL.glActiveTexture(GL.GL_TEXTURE0 + binding["slot"])
        if file not in self.textures:
            self.textures[file] = self.upload(file)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self.textures[file])
        GL.glUniform1i(GL.glGetUniformLocation(program, binding["name"]), binding["slot"])
        state = GL.glGenSamplers(1)
        GL.glSamplerParameteri(state, GL.GL_TEXTURE_WRAP_S, WRAPS[sampler["wrap"][0]])
        GL.glSamplerParameteri(state, GL.GL_TEXTURE_WRAP_T, WRAPS[sampler["wrap"][1]])
        GL.glSamplerParameteri(state, GL.GL_TEXTURE_MAG_FILTER, FILTERS[sampler["filter"]])
        GL.glSamplerParameteri(state, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_LINEAR)
        GL.glBindSampler(binding["slot"], state)

    def draw(self, material):
        """Return linear RGBA, top row first."""
        variant = self.cooked.manifest["variants"][material["variant"]]
        if material["variant"] not in self.programs:
            self.programs[material["variant"]] = self.link(variant["code"]["glsl"])
        program = self.programs[material["variant"]]
        GL.glUseProgram(program)
        self.bind_block(program, self.frame["frame_block"], self.cooked.frame_block(np.eye(4)))
        self.bind_block(program, self.frame["object_block"], self.cooked.object_block())
        if material["block"]:
            self.bind_block(program, variant["material_block"], self.cooked.read(material["block"]))
        for binding in self.frame["textures"] + material["textures"]:
            self.bind_texture(program, binding)

        viewport = 0, 0, self.size, self.size
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.multisampled)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, self.vertex_count)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, self.resolved)
        GL.glBlitFramebuffer(*viewport, *viewport, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.resolved)
        return GL.glReadPixels(*viewport, GL.GL_RGBA, GL.GL_FLOAT)[::-1]


if __name__ == "__main__":
    scene.main(Renderer, "glsl")
