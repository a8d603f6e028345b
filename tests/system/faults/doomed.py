"""`verger serve`, which kills itself with SIGKILL when a countdown of its steps runs out.

A step is a call that changes a file, starts git or commits to SQLite, so the states before the
steps are all that a crash can leave. Verger has no hook for this.
"""

import io
import multiprocessing
import os
import signal
import sqlite3
import subprocess
import threading

from verger.cli.commands.serve import serve
from verger.cli.launch import ALL

_CALLS = {os.fsync, os.link, os.mkdir, os.remove, os.rename, os.replace, os.rmdir, os.unlink}
_CALLS |= {subprocess._fork_exec}

# Forking a process that has already imported Verger saves a second at each of hundreds of starts.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload([__name__, *(f"verger.{name}.service" for name in ALL)])


class Doomed:
    def __init__(self, env):
        self._env = env
        self._process = None
        self._countdown = _processes.RawValue("i")

    def start(self, dying_at=0):
        self.die_at(dying_at)
        self._process = _processes.Process(target=_serve, args=(self._env, self._countdown))
        self._process.start()

    def die_at(self, step):
        """Counted from now, and from 1. With 0 it lives."""
        self._countdown.value = step

    @property
    def is_dead(self):
        assert self._process.exitcode in (None, -signal.SIGKILL)
        return self._process.exitcode is not None

    def close(self):
        if self._process:
            self._process.kill()
            self._process.join()


def _serve(env, countdown):
    def step():
        if countdown.value == 1:
            os.kill(os.getpid(), signal.SIGKILL)
        if countdown.value > 1:
            countdown.value -= 1

    def watch(frame, event, function):
        if event == "c_call" and (function in _CALLS or _writes_a_file(function)):
            step()

    def connect(*arguments, connect=sqlite3.connect, **options):
        db = connect(*arguments, **options)
        db.set_trace_callback(lambda statement: statement == "COMMIT" and step())
        return db

    os.environ |= env
    sqlite3.connect = connect
    threading.setprofile(watch)
    serve([])


def _writes_a_file(function):
    return function.__name__ == "write" and isinstance(function.__self__, io.BufferedIOBase)
