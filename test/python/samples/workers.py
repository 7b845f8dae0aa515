"""Runs trials in other processes, so that a crash or a hang costs one sample.

That also keeps PyTorch's test modules, which change its global settings, out of this process.
"""

import multiprocessing
import warnings

from samples.kinds import kind_of
from samples.records import FAILED, Outcome

PATIENCE = 300  # seconds without a report


def _serve(connection):
    warnings.simplefilter("ignore")
    import torch

    from samples import trials

    torch.set_num_threads(1)  # Of several values for one element, eager then keeps the last.
    connection.send({name: kind_of(info) for name, info in trials.INFOS.items()})
    while True:
        job, done = connection.recv()
        current = trials.Trials(job)
        connection.send(current.numbers)
        for number in current.numbers[done:]:
            connection.send(current.run(number))


class Worker:
    def __init__(self):
        self._start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._stop()

    def run(self, job):
        """An `Outcome` for each of the job's samples."""
        outcomes = []
        while True:
            self._connection.send((job, len(outcomes)))
            numbers = self._receive()
            try:
                while len(outcomes) < len(numbers):
                    outcomes.append(self._receive())
                return outcomes
            except (EOFError, TimeoutError) as error:
                self._stop()
                cause = str(error) or f"a crash, with the status {self._process.exitcode}"
                outcomes.append(Outcome(numbers[len(outcomes)], FAILED, cause))
                self._start()

    def _start(self):
        context = multiprocessing.get_context("forkserver")  # which makes the slow import once
        context.set_forkserver_preload(["torch.testing._internal.common_methods_invocations"])
        self._connection, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end,), daemon=True)
        self._process.start()
        far_end.close()
        self.kinds = self._receive()
        """Of each operator that takes complex64, by its name."""

    def _stop(self):
        self._process.kill()
        self._process.join()
        self._connection.close()

    def _receive(self):
        if not self._connection.poll(PATIENCE):
            raise TimeoutError(f"no answer in {PATIENCE} seconds")
        return self._connection.recv()
