"""A GLFW window for a Viewer. It displays images from the headless device, so they match those of `render`."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import PIL.Image

from horsemat._base.errors import DeviceError, UsageError
from horsemat._render.options import MAX_IMAGE_SIZE

from .viewer import Viewer

_GL_RGBA, _GL_UNSIGNED_BYTE = 0x1908, 0x1401
_POLL_SECONDS = 0.05
_HEADLESS_ADVICE = "`horsemat render` draws images without a display"


class Window:
    def __init__(self, glfw: Any, handle: Any) -> None:
        self._glfw, self._handle = glfw, handle
        self._cursor = glfw.get_cursor_pos(handle)

    def _listen(self, viewer: Viewer) -> None:
        glfw, handle = self._glfw, self._handle

        def on_character(_window: object, code: int) -> None:
            if chr(code).lower() == "q":
                glfw.set_window_should_close(handle, True)
            viewer.press(chr(code).lower(), -1 if chr(code).isupper() else 1)

        def on_key(_window: object, key: int, *_: int) -> None:
            if key == glfw.KEY_ESCAPE:
                glfw.set_window_should_close(handle, True)

        def on_cursor(_window: object, x: float, y: float) -> None:
            old_x, old_y = self._cursor
            self._cursor = x, y
            width = glfw.get_window_size(handle)[0]
            if width and glfw.get_mouse_button(handle, glfw.MOUSE_BUTTON_LEFT):
                viewer.move((x - old_x) / width, (y - old_y) / width)

        glfw.set_char_callback(handle, on_character)
        glfw.set_key_callback(handle, on_key)
        glfw.set_cursor_pos_callback(handle, on_cursor)
        glfw.set_scroll_callback(handle, lambda _window, _x, notches: viewer.move(closer=notches))
        glfw.set_drop_callback(handle, lambda _window, paths: viewer.drop(paths[0]))
        glfw.set_window_refresh_callback(handle, lambda _window: setattr(viewer, "is_stale", True))

    def _present(self, frame: PIL.Image.Image) -> None:
        """Show a frame.

        Then release the GL context, since a thread holds only one and the headless device needs its own.
        """
        glfw = self._glfw
        glfw.make_context_current(self._handle)
        signature = ctypes.CFUNCTYPE(None, *[ctypes.c_int] * 4, ctypes.c_char_p)
        from_the_bottom = frame.convert("RGBA").tobytes("raw", "RGBA", 0, -1)
        signature(glfw.get_proc_address("glDrawPixels"))(
            *frame.size, _GL_RGBA, _GL_UNSIGNED_BYTE, from_the_bottom
        )
        glfw.swap_buffers(self._handle)
        glfw.make_context_current(None)

    def run(self, viewer: Viewer) -> None:
        glfw, handle = self._glfw, self._handle
        self._listen(viewer)
        while not glfw.window_should_close(handle):
            viewer.poll_files()
            width, height = (min(side, MAX_IMAGE_SIZE) for side in glfw.get_framebuffer_size(handle))
            if viewer.is_stale and width and height:
                self._present(viewer.frame((width, height)))
                glfw.set_window_title(handle, viewer.title)
            glfw.wait_events_timeout(0.001 if viewer.is_stale else _POLL_SECONDS)


@contextmanager
def open_window(size: tuple[int, int]) -> Iterator[Window]:
    try:
        import glfw
    except ImportError:
        raise UsageError(
            f"a window needs an optional package: pip install 'horsemat[view]'. {_HEADLESS_ADVICE}"
        ) from None
    glfw.ERROR_REPORTING = "ignore"  # otherwise each feature that a platform lacks gives a warning
    if not glfw.init():
        raise DeviceError(f"there is no display to open a window on; {_HEADLESS_ADVICE}")
    try:
        if not (handle := glfw.create_window(*size, "horsemat", None, None)):
            raise DeviceError(f"the display has no OpenGL for a window; {_HEADLESS_ADVICE}")
        yield Window(glfw, handle)
    finally:
        glfw.terminate()
