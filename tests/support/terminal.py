"""The command in a real pseudo-terminal of 80 columns."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios

_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Terminal:
    def __init__(self, world, *arguments, stdout=None, **variables):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        inherited = {name: value for name, value in world.variables.items() if name not in ("NO_COLOR", "VISUAL")}
        self.process = subprocess.Popen(
            world.command(*arguments),
            cwd=world.root,
            env=inherited | {"TERM": "xterm", "COLUMNS": "80", "LC_ALL": "C.UTF-8"} | variables,
            stdin=slave,
            stdout=stdout or slave,
            stderr=slave,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),  # so that Ctrl-C is a signal
        )
        os.close(slave)
        self._received, self._matched_to = b"", 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    @property
    def raw(self):
        return self._received.decode("utf-8", "ignore")

    @property
    def text(self):
        return _ESCAPE.sub("", self.raw).replace("\r", "")

    def expect(self, wanted):
        """Waits for the text, and returns all that came since the last match."""
        while (found := self.text.find(wanted, self._matched_to)) < 0:
            assert self._read(), f"The command ended without {wanted!r}:\n{self.text[-3000:]}"
        start, self._matched_to = self._matched_to, found + len(wanted)
        return self.text[start : self._matched_to]

    def press(self, keys):
        os.write(self._master, keys.encode())

    def interrupt_at_prompt(self):
        """Python notices a Ctrl-C that lands between readline's prompt and its wait only at the next one."""
        self.press("\x03")
        if not select.select([self._master], [], [], 10)[0]:
            self.press("\x03")

    def answer(self, prompt, line):
        shown = self.expect(prompt)
        self.press(line + "\r")
        return shown

    def finish(self):
        while self._read():
            pass
        return self.process.wait(60)

    def _read(self):
        assert select.select([self._master], [], [], 120)[0], f"The command is stuck after:\n{self.text[-3000:]}"
        try:
            data = os.read(self._master, 65536)
        except OSError:  # how Linux says that the other side has closed
            data = b""
        self._received += data
        return bool(data)
