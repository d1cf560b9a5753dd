"""The system's OpenGL driver, reached without horsemat, as a second opinion on exported GLSL."""

import contextlib
import ctypes
from ctypes import byref, c_char_p, c_int, c_uint, c_void_p

STAGES = {"vert": 0x8B31, "tesc": 0x8E88, "tese": 0x8E87, "geom": 0x8DD9, "frag": 0x8B30}
PLATFORM_SURFACELESS, OPENGL_API = 0x31DD, 0x30A2
CORE_3_3 = (0x3098, 3, 0x30FB, 3, 0x30FD, 1, 0x3038)
LINK_STATUS, ACTIVE_UNIFORMS, UNIFORM_OFFSET = 0x8B82, 0x8B86, 0x8A3B


class Driver:
    def __init__(self, egl):
        self.egl = egl

    def __getattr__(self, name):
        function = ctypes.cast(self.egl.eglGetProcAddress(f"gl{name}".encode()), ctypes.CFUNCTYPE(c_uint))
        function.argtypes = None
        return function

    def number(self, query, *arguments):
        result = c_int()
        getattr(self, query)(*arguments, byref(result))
        return result.value

    def link(self, stages):
        program, log = self.CreateProgram(), ctypes.create_string_buffer(4096)
        for stage, code in stages.items():
            shader = self.CreateShader(STAGES[stage])
            self.ShaderSource(shader, 1, byref(c_char_p(code)), None)
            self.CompileShader(shader)
            self.GetShaderInfoLog(shader, len(log), None, log)
            assert b"error" not in log.value, log.value
            self.AttachShader(program, shader)
        self.LinkProgram(program)
        self.GetProgramInfoLog(program, len(log), None, log)
        assert self.number("GetProgramiv", program, LINK_STATUS), log.value
        return program

    def offsets(self, program):
        found, name = {}, ctypes.create_string_buffer(256)
        for index in range(self.number("GetProgramiv", program, ACTIVE_UNIFORMS)):
            self.GetActiveUniformName(program, index, len(name), None, name)
            member = name.value.decode().removeprefix("hm_Material.").removesuffix("[0]")
            found[member] = self.number(
                "GetActiveUniformsiv", program, 1, byref(c_uint(index)), UNIFORM_OFFSET
            )
        return found


@contextlib.contextmanager
def current_driver():
    egl = ctypes.CDLL("libEGL.so.1")
    for function in (egl.eglGetProcAddress, egl.eglGetPlatformDisplay, egl.eglCreateContext):
        function.restype = c_void_p
    display = c_void_p(egl.eglGetPlatformDisplay(PLATFORM_SURFACELESS, None, None))
    assert egl.eglInitialize(display, None, None) and egl.eglBindAPI(OPENGL_API)
    context = c_void_p(egl.eglCreateContext(display, None, None, (c_int * len(CORE_3_3))(*CORE_3_3)))
    assert egl.eglMakeCurrent(display, None, None, context)
    yield Driver(egl)
    egl.eglMakeCurrent(display, None, None, None)
    egl.eglDestroyContext(display, context)
