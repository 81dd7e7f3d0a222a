"""A program on a pseudo-terminal, and just enough of an xterm to see what it draws."""

import codecs
import contextlib
import os
import re
import select
import struct
import subprocess
import sys

import numpy as np

from support.tools import lacking
from support.viewing import eventually

_TOKEN = re.compile(r"\x1b\[([?>]?)([\d;]*)(\$?[a-zA-Z])|\x1bP.*?\x1b\\|\x1b\(B|\x1b[78=>]|([^\x1b])", re.DOTALL)
_TAKE_TERMINAL = (
    "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY); os.execv(sys.argv[1], sys.argv[1:])"
)


class PseudoTerminal:
    def __init__(self, arguments, folder, size=(80, 25), pixels=(0, 0), **environment):
        if not hasattr(os, "openpty"):
            lacking("needs pseudo-terminals")
        self.master, self.slave = os.openpty()
        self.output, self.modes = "", {25}
        self._pending, self._decoder = "", codecs.getincrementaldecoder("utf-8")()
        self._row = self._column = 0
        self._colors = {38: (0, 0, 0), 48: (0, 0, 0)}
        self.resize(size, pixels)
        self.first_settings = self.settings()
        inherited = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "TERM_PROGRAM")}
        self.process = subprocess.Popen(
            [sys.executable, "-c", _TAKE_TERMINAL, sys.executable, *map(str, arguments)],
            **dict.fromkeys(("stdin", "stdout", "stderr"), self.slave),
            env=inherited | {"TERM": "xterm-256color", "PYTHONUTF8": "1"} | environment,
            cwd=folder,
            start_new_session=True,
        )

    def resize(self, size, pixels=(0, 0)):
        import fcntl
        import termios

        columns, rows = size
        self.letters, self.pixels = np.full((rows, columns), " "), np.zeros((2 * rows, columns, 3), np.uint8)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, *pixels))

    def settings(self):
        import termios

        return termios.tcgetattr(self.master)

    @property
    def text(self):
        return "\n".join("".join(row) for row in self.letters)

    def type(self, text):
        os.write(self.master, text.encode())

    def until(self, condition):
        """Follow the program's output until `condition()` holds."""

        def check():
            ended = self.process.poll() is not None
            self.read()
            held = condition()
            assert held or not ended, self.output[-2000:]
            return held

        return eventually(check)

    def shows(self, text):
        self.until(lambda: text in self.text)

    def finish(self):
        """Wait for the program to end, and return its exit code."""
        self.until(lambda: self.process.poll() is not None)
        self.read()
        return self.process.returncode

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.master)
        os.close(self.slave)

    def read(self):
        for _ in range(64):  # an animation never pauses for us
            if not select.select([self.master], [], [], 0.01)[0]:
                break
            with contextlib.suppress(OSError):
                text = self._decoder.decode(os.read(self.master, 1 << 16))
                self.output += text
                self._pending += text
        place = 0
        while token := _TOKEN.match(self._pending, place):
            place = token.end()
            private, numbers, command, letter = token.groups()
            if letter:
                self._put(letter)
            elif command:
                self._obey(private + command, [int(number or 0) for number in numbers.split(";")])
        self._pending = self._pending[place:]

    def _put(self, letter):
        row, column = self._row, self._column
        if letter in "\r\n":
            self._row, self._column = (row, 0) if letter == "\r" else (row + 1, column)
            return
        if row < self.letters.shape[0] and column < self.letters.shape[1]:
            self.letters[row, column] = letter
            self.pixels[2 * row : 2 * row + 2, column] = self._colors[48], self._colors[38 if letter == "▄" else 48]
        self._column += 1

    def _obey(self, command, numbers):
        if command == "H":
            self._row, self._column = (max(number - 1, 0) for number in [*numbers, 0][:2])
        elif command == "m" and numbers[0] in self._colors:
            self._colors[numbers[0]] = numbers[2:]
        elif command == "m" and numbers == [0]:
            self._colors = dict.fromkeys(self._colors, (0, 0, 0))
        elif command in ("?h", "?l"):
            self.modes = self.modes | {*numbers} if command == "?h" else self.modes - {*numbers}
        elif command == "?$p":
            self.type(f"\x1b[?{numbers[0]};{1 if numbers[0] in self.modes else 2}$y")
        elif command == "n":
            self.type(f"\x1b[{self._row + 2};{self._column + 1}R")
