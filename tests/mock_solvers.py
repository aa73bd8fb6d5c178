"""Solvers that misbehave on demand. `driver` runs in a worker process, as a plug-in's would."""

import os
import signal
import sys
import time


def mock(name, *script, rank=100, logics=".*"):
    """A solver that does each step of `script` for every query. Steps that begin with `load:` happen at start-up."""
    from equikern.backends.solvers import Solver

    return Solver(name, "mock_solvers:driver", script, logics, rank)


def _act(step):
    match step.split(" ", 1):
        case ["sleep", seconds]:
            time.sleep(float(seconds))
        case ["log", path]:
            with open(path, "a") as log:
                print(os.getpid(), file=log)
        case ["spin"]:
            sum(range(10**18))  # holds the interpreter's lock, as a solver does
        case ["fork"]:
            os.fork()
        case ["crash"]:
            os.kill(os.getpid(), signal.SIGKILL)
        case ["raise"]:
            raise RuntimeError('out of "cheese"')
        case ["chatter"]:
            os.write(1, b"chatter\n" * 20000)
            os.write(2, b"chatter\n" * 20000)
        case ["modules"]:
            return f'(error "{[name for name in sys.modules if name.startswith(("equikern", "numpy", "pysmt"))]}")'
        case _:
            return step
    return None


def driver(script):
    for step in script:
        if step.startswith("load:"):
            _act(step.removeprefix("load:"))
    return lambda text, names: [_act(step) for step in script if not step.startswith("load:")][-1]
