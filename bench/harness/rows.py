"""The rows of the table, as bench/rows/*.toml states them."""

import re
import tomllib
from dataclasses import dataclass, field

from programs import Failure

PER_SECOND = {"M/s": 1e6, "k/s": 1e3}
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}


@dataclass
class Row:
    group: str
    name: str
    about: str
    unit: str
    workload: str = ""
    args: dict = field(default_factory=dict)
    expect: str = "count"
    fixed: bool = False
    load: str = ""
    cores: int = 0
    times_best_peer: float = 0
    times_peer: dict = field(default_factory=dict)
    under: float = 0

    def __post_init__(self):
        self.workload = self.workload or self.name
        self.args = {"shards": 1, "count": 1} | self.args
        self.cores = self.cores or self.args["shards"]

    def matches(self, pattern):
        return any(re.search(pattern, text, re.IGNORECASE) for text in (self.name, self.group))

    def expected_result(self, args):
        return eval(self.expect, {"__builtins__": {}}, dict(args))

    def figure(self, operations, seconds):
        """A timing in this row's unit: a rate, or the time of one operation."""
        if self.unit in PER_SECOND:
            return operations / seconds / PER_SECOND[self.unit]
        return seconds / operations / SECONDS[self.unit]

    def advantage(self, ours, theirs):
        """How many times better the first figure is."""
        above, below = (ours, theirs) if self.unit in PER_SECOND else (theirs, ours)
        return above / below if below > 0 else float("inf")


def read_rows(folder, changed_args):
    rows = []
    for path in sorted(folder.glob("*.toml")):
        try:
            entries = tomllib.loads(path.read_text())
            group = entries.pop("group")
            for name, entry in entries.items():
                entry["args"] = entry.get("args", {}) | changed_args
                rows.append(Row(group, name, **entry))
        except (tomllib.TOMLDecodeError, KeyError, TypeError) as error:
            raise Failure(f"{path}: {error!r}") from error
    return rows
