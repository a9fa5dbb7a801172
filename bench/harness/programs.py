"""Starts the contenders' programs, and reads the lines of `name number` that they print."""

import contextlib
import functools
import os
import re
import signal
import subprocess
import tempfile
import threading
from pathlib import Path

LONGEST_RUN_SECONDS = 60
DECLINED_STATUS = 77


class Failure(Exception):
    pass


class Declined(Exception):
    """The program cannot run the workload with these arguments."""


class Process:
    def __init__(self, popen):
        self.popen = popen
        self.said = {}

    def read_until(self, wanted):
        """Reads up to the line called `wanted`, or with None to a successful exit."""
        for line in self.popen.stdout:
            if match := re.fullmatch(r"(\w+) (-?\d+)(\.\d+)?\s*", line):
                name, whole, fraction = match.groups()
                self.said[name] = float(whole + fraction) if fraction else int(whole)
                if name == wanted:
                    return self.said[name]
        if self.popen.wait() == DECLINED_STATUS:
            raise Declined
        if self.popen.returncode != 0:
            raise Failure(f"ended with status {self.popen.returncode}")
        if wanted:
            raise Failure(f"ended without printing '{wanted}'")
        return self.said

    def cpu_seconds(self):
        threads = Path(f"/proc/{self.popen.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def heap_bytes(self):
        status = Path(f"/proc/{self.popen.pid}/status").read_text()
        if not (match := re.search(r"RssAnon:\s*(\d+)", status)):
            raise Failure("ended too early")
        return int(match[1]) * 1024


class Program:
    def __init__(self, name, path):
        self.name = name
        self.path = str(path)

    @functools.cached_property
    def workloads(self):
        try:
            return subprocess.check_output([self.path, "--list"], text=True).split()
        except (OSError, subprocess.CalledProcessError) as error:
            raise Failure(f"{self.name} cannot list its workloads: {error}") from error

    @contextlib.contextmanager
    def start(self, workload, args, cpus):
        """The process, with any that it starts, ends with the block or at the time limit."""
        command = [self.path, workload, *(f"{name}={value}" for name, value in args.items())]
        with tempfile.TemporaryFile("w+") as errors, subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors, text=True,
            process_group=0, preexec_fn=lambda: os.sched_setaffinity(0, cpus),
        ) as popen:

            def kill():
                with contextlib.suppress(ProcessLookupError):
                    if popen.returncode is None:
                        os.killpg(popen.pid, signal.SIGKILL)

            watchdog = threading.Timer(LONGEST_RUN_SECONDS, kill)
            watchdog.start()
            try:
                yield Process(popen)
            except Failure as failure:
                errors.seek(0)
                raise Failure(f"{' '.join(command)}: {failure} {errors.read()[-500:]}") from None
            finally:
                watchdog.cancel()
                kill()

    def run(self, workload, args, cpus):
        with self.start(workload, args, cpus) as process:
            return process.read_until(None)
