"""Measures Troupe beside its peers. docs/benchmarks.md describes rows and programs."""

import argparse
import os
import re
import resource
import subprocess
import sys
from pathlib import Path

import chart
import table
from programs import Failure, Program
from rounds import measure
from rows import read_rows

ROOT = Path(__file__).resolve().parents[2]


def parse_options():
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    add = parser.add_argument
    add("filter", nargs="?", default="", help="a regular expression for names of rows or groups")
    add("--list", action="store_true", help="name the rows and stop")
    add("--only", metavar="A,B", help="run only these contenders, such as troupe,floor")
    add("--peer", metavar="NAME=PROGRAM", action="append",
        default=os.environ.get("TROUPE_BENCH_PEERS", "").split(),
        help="add an outside peer; TROUPE_BENCH_PEERS holds more, separated by spaces")
    add("--set", metavar="NAME=NUMBER", action="append", default=[], help="change an argument")
    add("--rounds", type=int, default=5, help="runs of each contender in each row (5)")
    add("--seconds", type=float, default=0.15, help="the length that a run aims for (0.15)")
    add("--build-only", action="store_true", help="build the programs and stop")
    add("--publish", action="store_true", help="put the table and the chart into docs/")
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.rounds < 1 or options.seconds <= 0:
        parser.error("--rounds and --seconds must be positive")
    for values, shape in (options.peer, r"[\w-]+=.+"), (options.set, r"\w+=\d+"):
        for value in values:
            if not re.fullmatch(shape, value):
                parser.error(f"'{value}' should be NAME=PROGRAM for --peer, NAME=NUMBER for --set")
    return options


def build_contenders(options):
    """Builds what the run needs. Troupe comes first."""
    ours = (options.build / "bench/contenders.txt").read_text().split()
    paths = {name: options.build / f"bin/bench_{name}" for name in ours}
    paths |= dict(peer.split("=", 1) for peer in options.peer)
    names = options.only.split(",") if options.only else list(paths)
    if unknown := set(names) - set(paths):
        raise Failure(f"no contender is called {', '.join(unknown)}; there are {', '.join(paths)}")
    targets = [f"bench_{name}" for name in [*names, "load"] if name in [*ours, "load"]]
    command = ["cmake", "--build", options.build, "--target", *targets, "--parallel"]
    if subprocess.run([*command, str(len(os.sched_getaffinity(0)))], stdout=sys.stderr).returncode:
        raise Failure("the build failed")
    return [Program(name, paths[name]) for name in paths if name in names]


def publish(markdown, svg):
    """Replaces what stands between the two markers in docs/performance.md."""
    page = ROOT / "docs/performance.md"
    begin, end = "<!-- results -->", "<!-- /results -->"
    text = page.read_text() if page.exists() else ""
    if begin not in text or end not in text:
        raise Failure(f"{page} needs the lines {begin} and {end}")
    page.write_text(f"{text[:text.index(begin)]}{begin}\n{markdown}{text[text.index(end):]}")
    (ROOT / "docs/performance.svg").write_text(svg)


def main():
    options = parse_options()
    changes = {name: int(value) for name, value in (pair.split("=") for pair in options.set)}
    rows = [row for row in read_rows(ROOT / "bench/rows", changes) if row.matches(options.filter)]
    if not rows:
        raise Failure(f"no row matches '{options.filter}'; --list names them")
    if options.list:
        print(*(f"{row.group:12}{row.name:24}{row.about}" for row in rows), sep="\n")
        return 0
    contenders = build_contenders(options)
    if options.build_only:
        return 0

    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    load = Program("load", options.build / "bin/bench_load")
    results = []
    for number, row in enumerate(rows, 1):
        print(f"[{number}/{len(rows)}] {row.name}", file=sys.stderr, flush=True)
        results.append(measure(row, contenders, load, options.rounds, options.seconds))

    print(table.as_text(results))
    markdown, svg = table.as_markdown(results, options.rounds), chart.as_svg(results)
    (options.build / "performance.md").write_text(markdown)
    (options.build / "performance.svg").write_text(svg)
    if failures := [failure for result in results for failure in result.failures]:
        raise Failure("\n".join(["some runs failed:", *failures]))
    if options.publish:
        publish(markdown, svg)
    return 0


try:
    sys.exit(main())
except (Failure, re.error) as error:
    sys.exit(f"bench: {error}")
except KeyboardInterrupt:
    sys.exit(130)
