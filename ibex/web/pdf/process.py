"""Reads PDFs in a child process, so that one which crashes or stalls PDFium costs only itself.

It is a plain subprocess, since Dask's workers are daemons, which `multiprocessing` allows no children.
"""

import atexit
import os
import re
import resource
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe

from ibex.errors import CUT_OFF, IbexError, PageRefused, PdfWithoutText

MAX_CPU_SECONDS = 30.0
MAX_SECONDS = 300.0  # For a stall that uses no processor. It is long, as the machine may be busy.
MAX_MEMORY = 1 << 30
_OBJECT = re.compile(rb"\d\sobj\b")


def pdf_as_html(pdf: bytes) -> str:
    """Raises PageRefused, or its subclass PdfWithoutText."""
    # A whole file ends with the place of its table of objects. Servers may append anything but objects.
    if (end := pdf.rfind(b"startxref")) < 0 or _OBJECT.search(pdf, end):
        raise PdfWithoutText(CUT_OFF)
    answer = _reader.read(pdf)
    if isinstance(answer, PageRefused):
        raise answer
    return answer


class _Reader:
    """The child starts with the first PDF, and again after one that ended it."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def read(self, pdf: bytes) -> str | PageRefused:
        with self._lock:
            try:
                return self._ask(pdf)
            except BaseException:  # Also after Ctrl-C, or the next PDF would get this one's answer.
                self.stop()
                raise

    def _ask(self, pdf: bytes) -> str | PageRefused:
        child = self._child if self._child and self._child.poll() is None else self._start()
        try:
            self._pipe.send((pdf, MAX_CPU_SECONDS))
            if self._pipe.poll(MAX_SECONDS):
                return self._pipe.recv()
        except (EOFError, OSError):
            if child.wait() != -signal.SIGPROF:
                raise PageRefused(
                    f"the PDF crashed its reader, or needs more than {MAX_MEMORY >> 30} GiB of memory"
                ) from None
        raise PageRefused(f"the PDF takes more than {MAX_CPU_SECONDS:g} s to read")

    def _start(self) -> subprocess.Popen[bytes]:
        self.stop()
        self._pipe, theirs = Pipe()
        with theirs:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({theirs.fileno()})"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,  # Ctrl-C is for the driver alone.
            )
        try:
            self._pipe.recv()
        except EOFError:
            raise IbexError("the PDF reader could not start: check that pypdfium2 can be imported") from None
        return self._child

    def stop(self) -> None:
        if child := self._child:
            self._child = None
            self._pipe.close()
            with child:  # Closes its input, and waits.
                child.kill()


_reader = _Reader()
atexit.register(_reader.stop)
os.register_at_fork(after_in_child=_reader.forget)


def _end_with_the_parent() -> None:
    """Also in the middle of a PDF. The parent writes nothing, so this returns only when it is gone."""
    os.read(0, 1)
    os._exit(0)


def serve(descriptor: int) -> None:
    """The child."""
    from ibex.web.pdf.markup import as_html
    from ibex.web.pdf.text_layer import read_text_layer

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # A lower limit is in force.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    pipe = Connection(descriptor)
    pipe.send("ready")
    while True:
        pdf, cpu_seconds = pipe.recv()
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)  # Its signal ends the process, even within PDFium.
        try:
            pipe.send(as_html(read_text_layer(pdf)))
        except PageRefused as refusal:
            pipe.send(refusal)
