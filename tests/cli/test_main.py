import signal
import subprocess
import sys

PRELUDE = """\
import runpy, signal, sys, time

def ctrl_c(*_):
    signal.raise_signal(signal.SIGINT)

class Finalised:
    __del__ = ctrl_c

"""


def started_with(code):
    script = f"{PRELUDE}{code}\nrunpy.run_module('pushgp', run_name='__main__')"
    ending = subprocess.run([sys.executable, "-c", script, "exec", "1"], capture_output=True)
    return ending.returncode, ending.stderr.decode().strip()


def test_ctrl_c_while_the_commands_load_is_quiet():
    hook = "lambda event, about: event == 'import' and about[0] == 'click' and ctrl_c()"
    assert started_with(f"sys.addaudithook({hook})") == (-signal.SIGINT, "")


def test_ctrl_c_in_a_finaliser_is_not_lost():
    command = "lambda **_: (bool(Finalised()), [time.sleep(0.01) for _ in range(500)])"
    code = f"from pushgp.cli import execute\nexecute.callback = {command}"
    assert started_with(code) == (130, "Interrupted.")
