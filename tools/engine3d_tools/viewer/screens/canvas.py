"""Getting our own pixels onto a window. OpenGL only copies them."""

import ctypes

import numpy as np
from PIL import Image
from pyglet import gl

from engine3d.maths.arrays import Bytes


class Canvas:
    """One texture, filled again for each picture and stretched over the framebuffer."""

    def __init__(self) -> None:
        self._texture, self._framebuffer, self._size = gl.GLuint(), gl.GLuint(), (0, 0)
        self._stretches_slowly = "llvmpipe" in gl.gl_info.get_renderer()
        gl.glGenTextures(1, ctypes.byref(self._texture))
        gl.glGenFramebuffers(1, ctypes.byref(self._framebuffer))
        self.fill(np.zeros((1, 1, 3), np.uint8), (1, 1))
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._framebuffer)
        gl.glFramebufferTexture2D(gl.GL_READ_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D, self._texture, 0)

    def fill(self, colors: Bytes, framebuffer: tuple[int, int]) -> None:
        """Take a (h, w, 3) picture for a framebuffer of some size."""
        if self._stretches_slowly and colors.shape[1::-1] != framebuffer:
            colors = np.asarray(Image.fromarray(colors).resize(framebuffer, Image.Resampling.NEAREST))
        colors, size = np.ascontiguousarray(colors), (colors.shape[1], colors.shape[0])
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._texture)
        gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 1)
        if size != self._size:  # with the window's own order of bytes, Mesa's software blit is a plain copy
            gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, *size, 0, gl.GL_BGRA, gl.GL_UNSIGNED_BYTE, None)
        gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, 0, 0, *size, gl.GL_RGB, gl.GL_UNSIGNED_BYTE, colors.ctypes.data)
        self._size = size

    def draw(self, width: int, height: int) -> None:
        """Cover a framebuffer of that size, turning the picture over since OpenGL's row 0 is the bottom."""
        stretch = gl.GL_NEAREST if (width, height) == self._size else gl.GL_LINEAR
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._framebuffer)
        gl.glBlitFramebuffer(0, 0, *self._size, 0, height, width, 0, gl.GL_COLOR_BUFFER_BIT, stretch)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, 0)
