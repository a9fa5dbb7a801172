"""The results as a table, for a terminal and in Markdown."""

import math
import os
import platform
import re
from itertools import groupby
from pathlib import Path

from rounds import TIE

HEADINGS = ["Unit", "Troupe", "Floor", "Peers, best first", "Ratio", "Target", "Note"]
DETAILS = {"cpu_us": "server CPU", "p50_us": "p50", "p99_us": "p99"}


def number(value):
    """Three significant digits, without an exponent."""
    if value is None:
        return ""
    if value <= 0 or math.isinf(value):
        return f"{value:g}"
    return f"{value:.{max(0, 2 - math.floor(math.log10(value)))}f}"


def target(result):
    row = result.row
    for peer, goal in row.times_peer.items():
        ratio = result.ratio_to(peer)
        return f"{goal:g}x {peer}" + ("" if ratio is None else f" {result.verdict}: {number(ratio)}x")
    if not row.under and not row.times_best_peer:
        return ""
    goal = f"under {row.under:g}" if row.under else f"{row.times_best_peer:g}x"
    return f"{goal} {result.verdict}".rstrip()


def lines(result, label):
    """The row's own line, then one for each detail."""

    def figures(key):
        def of(name):
            return number(result.medians.get(name, {}).get(key))

        return [of("troupe"), of("floor"), ", ".join(f"{name} {of(name)}" for name in result.peers)]

    ratio = "" if result.ratio is None else f"{number(result.ratio)}x"
    note = "a run FAILED" if result.failures else result.note
    yield [label, result.row.unit, *figures("figure"), ratio, target(result), note]
    for key, name in DETAILS.items():
        if any(key in medians for medians in result.medians.values()):
            yield [f"... {name}", "us", *figures(key), "", "", ""]


def score(results):
    count = [result.verdict for result in results].count
    return (f"Targets: {count('met')} met, {count('tied')} tied within {TIE:.0%}, "
            f"{count('MISSED')} missed. Ratio: times better than the best peer.")


def as_text(results):
    cells = [["Row", *HEADINGS]]
    cells += [line for result in results for line in lines(result, result.row.name)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    text = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]
    return "\n".join([*text, "", score(results)])


def machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    release = ".".join(platform.release().split(".")[:2])
    cpu = model[1] if model else platform.machine()
    return f"{len(os.sched_getaffinity(0))} cores of {cpu}, {platform.system()} {release}"


def as_markdown(results, rounds):
    cells = [["Workload", *HEADINGS], ["---"] * (len(HEADINGS) + 1)]
    for group, members in groupby(results, lambda result: result.row.group):
        cells.append([f"**{group}**", *[""] * len(HEADINGS)])
        for result in members:
            cells += lines(result, f"`{result.row.name}`: {result.row.about}")
    text = "".join(f"| {' | '.join(line)} |\n" for line in cells)
    return f"{text}\n{score(results)} Medians of up to {rounds} interleaved rounds on {machine()}.\n"
