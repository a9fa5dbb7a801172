"""Runs clang-tidy on the unity batches of a build folder: tidy.py BUILD PATTERN JOBS.

A batch is checked if the path of a source in it matches PATTERN.
"""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def sources_of(unit):
    """The repository's files that a translation unit stands for."""
    paths = [unit]
    if unit.parent.name == "Unity":
        paths = map(Path, re.findall(r'#include "(.*)"', unit.read_text()))
    inside = (path.resolve() for path in paths)
    return [path.relative_to(ROOT) for path in inside if path.is_relative_to(ROOT)]


def main(build, pattern, jobs):
    commands = json.loads(Path(build, "compile_commands.json").read_text())
    batches = {unit: sources_of(unit) for unit in {Path(entry["file"]) for entry in commands}}
    chosen = [
        unit
        for unit, sources in batches.items()
        if any(re.search(pattern, str(path)) and path.parts[0] != "build" for path in sources)
    ]
    chosen.sort(key=lambda unit: -len(batches[unit]))

    def check(unit):
        command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT}/.clang-tidy", "-p", build]
        result = subprocess.run([*command, unit], capture_output=True, text=True)
        if result.returncode != 0:
            print(result.stdout or result.stderr, end="", flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(int(jobs)) as pool:
        passed = list(pool.map(check, chosen))
    print(f"clang-tidy: {sum(passed)} of {len(passed)} batches are clean")
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
