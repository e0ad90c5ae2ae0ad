"""Find and kill the Java processes of a workspace, which earlier commands may have started."""

from contextlib import suppress

import psutil


def find_process(*arguments: str) -> psutil.Process | None:
    """Return a process of the current user whose command line has all of `arguments`."""
    username = psutil.Process().username()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if set(arguments) <= set(process.cmdline()) and process.username() == username:
                return process
    return None


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def kill_process(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        process.kill()
