"""How a command ends: with a sentence and a status, whatever stopped it."""

import atexit
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress

from spoofmap.core.errors import SpoofmapError

MISTAKE = 2
_SIGNALLED = 128


class _Ending:
    def __init__(self) -> None:
        self.signal = 0
        self.status = 0

    def interrupt(self, number: int, frame: object) -> None:
        """SIGTERM unwinds as Ctrl-C does, so that workers are stopped and scratch files removed."""
        self.signal = number
        warnings.simplefilter("ignore")  # joblib would warn of the tasks that it cancels.
        raise KeyboardInterrupt

    def interrupt_again(self, unraisable: sys.UnraisableHookArgs) -> None:
        """Python drops an exception that is raised inside a finaliser or a callback from C."""
        if not self.signal:
            sys.__unraisablehook__(unraisable)
        elif isinstance(unraisable.exc_value, KeyboardInterrupt):
            threading.Timer(0.05, signal.raise_signal, [self.signal]).start()

    def leave(self) -> None:
        """Threads may still be in compiled code, and abort the process if the interpreter is taken down round them."""
        if self.status:
            os._exit(self.status)


def run_to_the_end(command: Callable[[], object]) -> None:
    ending = _Ending()
    atexit.register(ending.leave)  # Registered first, it runs after the libraries' own clean-up.
    sys.unraisablehook = ending.interrupt_again
    handled = [number for number in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(number) != signal.SIG_IGN]
    for number in handled:
        signal.signal(number, ending.interrupt)
    try:
        ending.status = _status_of(command)
    except BaseException:
        if not ending.signal:  # Libraries turn an interrupt into errors of their own.
            raise
        ending.status = _SIGNALLED
    for number in handled:
        signal.signal(number, signal.SIG_DFL)
    if ending.signal and ending.status:
        ending.status = _SIGNALLED + ending.signal
    sys.exit(ending.status)


def _status_of(command: Callable[[], object]) -> int:
    try:
        try:
            command()
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except SystemExit as stop:
        if isinstance(stop.code, str):
            raise
        return stop.code or 0
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        return 1
    except SpoofmapError as error:
        return _complain(str(error))
    except OSError as error:
        what = f"{error.filename} cannot be used" if error.filename else "Reading or writing failed"
        return _complain(f"{what}: {error.strerror or error}.")
    return 0


def _complain(message: str) -> int:
    with suppress(OSError):
        print(f"Error: {message}", file=sys.stderr, flush=True)
    return MISTAKE
