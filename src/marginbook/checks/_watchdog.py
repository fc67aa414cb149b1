"""Stop a student's endless loop. Signals would not work on Windows, or in a thread."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager

SECONDS = 9.0  # for one input, which a right answer finishes in a fraction of a second


class TooSlow(BaseException):
    """Not an `Exception`, so that the student's own `except` lets it through."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `TooSlow` in the block, at the first line of Python that it runs late."""
    thread, finished = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        wait = seconds
        while not finished.wait(wait):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                thread, ctypes.py_object(TooSlow)
            )
            wait = 0.5  # and again, in case a bare `except:` swallows it

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
