"""Where the `pushgp` command begins, as does `python -m pushgp`."""

import signal
import sys
from threading import Timer


def run() -> None:
    # While the commands load there is nothing to keep, so Ctrl-C may simply end the process.
    handler = signal.getsignal(signal.SIGINT)
    if handler is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from pushgp.cli import main

    signal.signal(signal.SIGINT, handler)
    sys.unraisablehook = _repeat_interrupt
    main(prog_name="pushgp")


def _repeat_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops what a finaliser raises, and each import runs one."""
    if lost.exc_type is KeyboardInterrupt:
        timer = Timer(0.05, signal.raise_signal, [signal.SIGINT])
        timer.daemon = True
        timer.start()
    else:
        sys.__unraisablehook__(lost)


if __name__ == "__main__":
    run()
