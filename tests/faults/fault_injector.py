"""Run a command, and inject a fault DELAY seconds after its write number WRITE begins.

python -m tests.faults.fault_injector FAULT WRITE DELAY COMMAND...
"""

import itertools
import os
import resource
import signal
import sys
import time
from threading import Thread

from graphsec.cli import main
from graphsec.store import Store

FAULTS = {
    "kill": lambda store: os.kill(os.getpid(), signal.SIGKILL),
    "ctrl-c": lambda store: os.kill(os.getpid(), signal.SIGINT),
    "kill server": lambda store: store.server.find_process().kill(),
    "full disk": lambda store: limit_file_size(store.server.find_process(), 0),
}


def limit_file_size(process, max_bytes):
    """Set RLIMIT_FSIZE. With a `max_bytes` of 0, every write to a file fails, as on a full disk."""
    process.rlimit(resource.RLIMIT_FSIZE, (max_bytes, resource.RLIM_INFINITY))


def install_fault(fault, write_number, delay_seconds):
    """Patch `Store.write_cypher` to call `fault` concurrently with its call `write_number`."""
    write_counter, write_cypher = itertools.count(1), Store.write_cypher

    def write_with_fault(store, *arguments):
        if next(write_counter) != write_number:
            return write_cypher(store, *arguments)
        fault_thread = Thread(target=lambda: (time.sleep(delay_seconds), fault(store)))
        fault_thread.start()
        try:
            return write_cypher(store, *arguments)
        finally:
            fault_thread.join()

    Store.write_cypher = write_with_fault


if __name__ == "__main__":
    fault, write_number, delay_seconds, *command = sys.argv[1:]
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores SIGINT
    install_fault(FAULTS[fault], int(write_number), float(delay_seconds))
    main(command)
