"""Measures one row: the contenders take turns, and the median of each counts."""

import os
from dataclasses import dataclass, field
from statistics import median

from programs import Declined, Failure
from rows import Row

CPUS = sorted(os.sched_getaffinity(0))
# Runs are alike if the cache-line probes around them are within this factor of the row's median.
ALIKE = 1.6
# Where the target is to be level, a gap smaller than this either way is noise.
TIE = 0.05
# A socket needs longer than a mailbox to reach its pace.
NETWORK_RUN_FACTOR = 3
# A contender sits out the remaining rounds once it has taken this many times its share of a row.
SLOW_FACTOR = 10


@dataclass
class Result:
    row: Row
    # For each contender, the medians of "figure" and of any details, such as "p99_us".
    medians: dict = field(default_factory=dict)
    note: str = ""
    failures: list = field(default_factory=list)

    def figure(self, name):
        return self.medians[name]["figure"] if name in self.medians else None

    @property
    def peers(self):
        """The best first."""
        names = [name for name in self.medians if name not in ("troupe", "floor")]
        return sorted(names, key=lambda name: self.row.advantage(1, self.figure(name)))

    @property
    def ratio(self):
        return self.ratio_to(self.peers[0]) if self.peers else None

    def ratio_to(self, peer):
        if "troupe" not in self.medians or peer not in self.medians:
            return None
        return self.row.advantage(self.figure("troupe"), self.figure(peer))

    @property
    def verdict(self):
        """Empty if there is no target, or nothing to judge it by."""
        if self.row.under and "troupe" in self.medians:
            return "met" if self.figure("troupe") < self.row.under else "MISSED"
        for peer, goal in self.row.times_peer.items():
            if (ratio := self.ratio_to(peer)) is not None:
                return "met" if ratio >= goal else "MISSED"
        if not self.row.times_best_peer or self.ratio is None:
            return ""
        if self.row.times_best_peer == 1 and abs(self.ratio - 1) < TIE:
            return "tied"
        return "met" if self.ratio >= self.row.times_best_peer else "MISSED"


def run_alone(row, program, count):
    args = row.args | {"count": count}
    said = program.run(row.workload, args, CPUS[-row.cores:])
    if said.get("result") != row.expected_result(args):
        raise Failure(f"the result is {said.get('result')}, not {row.expected_result(args)}")
    figure = said["value"] if "value" in said else row.figure(count, said["seconds"])
    return said | {"figure": figure}


def run_under_load(row, program, load, seconds):
    """The server has its cores, and the load generator another if there is one."""
    with program.start(row.workload, row.args, CPUS[-row.cores:]) as server:
        args = row.args | {"port": server.read_until("port"), "milliseconds": int(seconds * 1000)}
        heap_before = server.heap_bytes()
        with load.start(row.load, args, CPUS[:1]) as client:
            client.read_until("started")
            cpu_before = server.cpu_seconds()
            operations = client.read_until("operations")
            cpu, heap = server.cpu_seconds() - cpu_before, server.heap_bytes() - heap_before
            said = client.read_until(None)
    if row.unit == "B":
        return {"figure": heap / operations}
    figure = row.figure(operations, said["seconds"])
    return said | {"figure": figure, "cpu_us": cpu / operations * 1e6}


def choose_count(row, program, seconds):
    """The multiple of the row's count that keeps this contender busy for about `seconds`."""
    step = count = row.args["count"]
    while not row.fixed and not row.load:
        taken = run_alone(row, program, count)["seconds"]
        if taken > seconds / 10:
            return max(1, round(count / step * seconds / taken)) * step
        count *= min(1000, max(2, int(seconds / 5 / max(taken, 1e-9))))
    return count


def keep_alike(samples):
    """Drops runs made while the cores were nearer or further apart than usual for this row."""
    usual = median(probe for runs in samples.values() for _, probes in runs for probe in probes)
    alike = {
        name: [run for run in runs if all(1 / ALIKE < probe / usual < ALIKE for probe in run[1])]
        for name, runs in samples.items()
    }
    if all(alike.values()):
        return alike, f"cache line {usual:.0f} ns"
    return samples, "cache line varied"


def measure(row, contenders, load, rounds, seconds):
    result = Result(row)
    if row.cores > len(CPUS):
        result.note = f"needs {row.cores} cores"
        return result
    probed = row.cores > 1 and not row.load

    def probe():
        return [load.run("cache_line", {}, CPUS[-2:])["value"]] if probed else []

    def sample(program):
        if row.load:
            return run_under_load(row, program, load, seconds * NETWORK_RUN_FACTOR), []
        if program not in counts:
            counts[program] = choose_count(row, program, seconds)
        before = probe()
        return run_alone(row, program, counts[program]), before + probe()

    def wants_more(program):
        runs = samples.get(program.name)
        timed = sum(said.get("seconds", 0) for said, _ in runs or [])
        return runs is not None and timed < SLOW_FACTOR * rounds * seconds

    programs = [program for program in contenders if row.workload in program.workloads]
    counts = {}
    samples = {program.name: [] for program in programs}
    for _ in range(rounds):
        for program in filter(wants_more, programs):
            try:
                samples[program.name].append(sample(program))
            except Declined:
                del samples[program.name]
            except Failure as failure:
                del samples[program.name]
                result.failures.append(f"{row.name}, {program.name}: {failure}")
        programs = programs[1:] + programs[:1]

    if probed and samples:
        samples, result.note = keep_alike(samples)
    for name, runs in samples.items():
        result.medians[name] = {key: median(said[key] for said, _ in runs) for key in runs[0][0]}
    return result
