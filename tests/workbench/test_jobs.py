import threading
import time

from graphsec import progress
from graphsec.errors import InputError
from graphsec.workbench.jobs import BackgroundCall, Job


def test_job_reports_progress_and_is_cancellable():
    started = threading.Event()

    def loop_forever():
        progress.log_message("Started.")
        with progress.show_progress("Counting", 10) as advance:
            advance(3)
            started.set()
            while True:
                time.sleep(0.001)
                advance(0)

    job = Job("Counting", loop_forever)
    started.wait()
    assert [(step.completed, step.total) for step in job.steps] == [(3, 10)]
    job.is_cancelled = True
    while not job.is_finished:
        time.sleep(0.001)
    assert job.format_report().startswith("Started.\nStopped.")


def test_messages_and_errors_are_translated():
    def raise_error():
        progress.log_message("Ignoring `since`.")
        raise InputError("Set `timezone`.")

    call = BackgroundCall(raise_error)
    call.run()
    assert (call.messages, call.error) == (["Ignoring “Since”."], "Set “Time zone”.")
    assert progress.listener.get() is None
