"""Stop a student's endless loop. Signals would not work on Windows, or in a thread."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeAlias, TypeVar

SECONDS = 9.0  # for one input, which a right answer finishes in a fraction of a second
FIGURE_SECONDS = 60.0  # for a whole figure, which may train models

Stack: TypeAlias = list[tuple[FrameType, int]]  # frames and lines, outermost first
_Result = TypeVar("_Result")


class TooSlow(Exception):
    """The calls in `stack` were running for at least the second half of the time."""

    def __init__(self, stack: Stack) -> None:
        self.stack = stack


def within(seconds: float, work: Callable[[], _Result]) -> _Result:
    """Return `work()`, or raise `TooSlow` if it has not finished in time."""
    watch, tracer = _Watch(seconds, sys._getframe()), sys.gettrace()
    try:
        try:
            watch.start()
            result = work()
        finally:
            watch.cancel()
    except BaseException:
        watch.cancel()  # the interruption may have landed in the first cancel
        if not watch.stuck:
            raise
    if watch.stuck:
        sys.settrace(tracer)
        raise TooSlow(watch.stuck)
    return result


class _Watch(threading.Thread):
    """Interrupts the thread that made it, once the time is up."""

    def __init__(self, seconds: float, caller: FrameType) -> None:
        super().__init__(daemon=True)
        self._caller = caller
        self.stuck: Stack = []
        self._seconds, self._watched = seconds, threading.get_ident()
        self._cancelled, self._interrupting = threading.Event(), threading.Lock()

    def run(self) -> None:
        if self._cancelled.wait(self._seconds / 2):
            return
        # A helper that the loop calls has a new frame each time, so it is not blamed.
        earlier = {frame for frame, _ in self._stack()}
        wait = self._seconds / 2
        while not self._cancelled.wait(wait):
            with self._interrupting:
                if self._cancelled.is_set():
                    return
                if not self.stuck:
                    self.stuck = [call for call in self._stack() if call[0] in earlier]
                _overdue.add(self._watched)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._watched), ctypes.py_object(_Interruption)
                )
            wait = 0.5

    def cancel(self) -> None:
        with self._interrupting:
            _overdue.discard(self._watched)
            self._cancelled.set()

    def _stack(self) -> Stack:
        stack: Stack = []
        for frame, line in traceback.walk_stack(sys._current_frames()[self._watched]):
            stack.insert(0, (frame, line or _line_before(frame)))
            if frame is self._caller:
                break
        return stack


def _line_before(frame: FrameType) -> int:
    """Find the line of a loop's jump back, to which Python 3.11 may give none."""
    spans = frame.f_code.co_lines()
    return [line for start, _, line in spans if line and start <= frame.f_lasti][-1]


_overdue: set[int] = set()  # the threads that are being interrupted


class _Interruption(BaseException):
    """Not an `Exception`, so that a student's `except Exception` lets it through."""

    def __del__(self) -> None:
        # A bare `except:` has swallowed it. So raise it again at the next line of
        # that function, which lies outside the `try`.
        if threading.get_ident() in _overdue:
            sys._getframe(1).f_trace = _interrupt
            sys.settrace(lambda *_: None)  # f_trace works only while this is set


def _interrupt(*_: Any) -> None:
    raise _Interruption
