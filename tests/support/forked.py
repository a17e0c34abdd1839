"""Runs a Python script in a process of its own, forked from one that has its imports loaded.

A new interpreter spends most of a short command's time on imports: up to three seconds.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

_FORK_SERVER = multiprocessing.get_context("forkserver")
_FORK_SERVER.set_forkserver_preload(["tests.support.preloaded"])


def run_forked(command, *, env, cwd, timeout):
    """Like `subprocess.run` with no input and the output captured as text."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        process = _FORK_SERVER.Process(target=_run, args=(command, env, cwd, outputs))
        process.start()
        try:
            process.join(timeout)
            if process.is_alive():
                raise subprocess.TimeoutExpired(command, timeout)
        finally:
            process.kill()
        return subprocess.CompletedProcess(command, process.exitcode, *map(Path.read_text, outputs))


def _run(command, env, cwd, outputs):
    for descriptor, path in enumerate(outputs, 1):
        with path.open("w") as file:
            os.dup2(file.fileno(), descriptor)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    multiprocessing.set_start_method(None, force=True)  # The script's own workers start as usual.
    sys.argv = list(map(str, command))
    runpy.run_path(sys.argv[0], run_name="__main__")
