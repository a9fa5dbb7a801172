"""The benchmark harness judges made-up contenders rightly."""

import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

BENCH = Path(__file__).resolve().parents[2] / "bench"
sys.path.insert(0, str(BENCH / "harness"))

import chart
import table
from programs import Program
from rounds import keep_alike, measure
from rows import Row, read_rows


def takes(seconds, result=1000):
    return f"echo seconds {seconds}; echo result {result}"


def judge(unit="ns", goal=2, **scripts):
    row = Row("Group", "work", "", unit, args={"count": 1000}, fixed=True, times_best_peer=goal)
    with tempfile.TemporaryDirectory() as folder:
        programs = [Program(name, Path(folder, name)) for name in scripts]
        for program in programs:
            listing = '#!/bin/sh\n[ "$1" = --list ] && exec echo work\n'
            Path(program.path).write_text(listing + scripts[program.name])
            Path(program.path).chmod(0o755)
        return measure(row, programs, None, rounds=1, seconds=1)


class Harness(unittest.TestCase):
    def test_the_ratio_is_to_the_best_peer_for_times_and_for_rates(self):
        for unit in "ns", "M/s":
            result = judge(unit, troupe=takes(1), floor=takes(0.5), slow=takes(9), quick=takes(3))
            self.assertEqual(result.peers, ["quick", "slow"])
            self.assertAlmostEqual(result.ratio, 3)
            self.assertEqual(result.verdict, "met")

    def test_a_target_against_one_peer_hides_no_loss_to_another(self):
        result = judge(goal=0, troupe=takes(4), named=takes(8), quick=takes(1))
        for goal, verdict in (2, "met"), (3, "MISSED"):
            result.row.times_peer = {"named": goal}
            self.assertIn(f"0.250x  {goal}x named {verdict}: 2.00x", table.as_text([result]))

    def test_a_loss_shows_in_the_table_and_the_chart(self):
        results = [judge(troupe=takes(2), peer=takes(1))]
        self.assertIn("0.500x  2x MISSED", table.as_text(results))
        fills = [shape.get("fill") for shape in ElementTree.fromstring(chart.as_svg(results))]
        self.assertIn(chart.BEHIND, fills)

    def test_a_small_gap_is_a_tie_only_where_the_target_is_to_be_level(self):
        for goal, peer, verdict in (1, 0.97, "tied"), (1, 0.9, "MISSED"), (2, 1.97, "MISSED"):
            self.assertEqual(judge(goal=goal, troupe=takes(1), peer=takes(peer)).verdict, verdict)

    def test_a_wrong_result_or_a_crash_gives_a_failure_and_no_figure(self):
        result = judge(troupe=takes(1, result=999), peer=takes(1) + "; echo why >&2; exit 3")
        self.assertEqual(result.medians, {})
        self.assertIn("the result is 999, not 1000", result.failures[0])
        self.assertIn("status 3 why", result.failures[1])

    def test_a_target_is_not_met_by_default_when_the_peers_decline(self):
        result = judge(troupe=takes(1), peer="exit 77")
        self.assertEqual((result.failures, result.verdict), ([], ""))

    def test_runs_with_an_unusual_cache_line_are_dropped(self):
        near, moved = ("near", [60, 62]), ("moved", [60, 450])
        self.assertEqual(keep_alike({"a": [near, moved], "b": [near]})[0]["a"], [near])
        self.assertEqual(keep_alike({"a": [moved], "b": [near]})[1], "cache line varied")

    def test_the_real_rows_have_distinct_names_and_a_result_to_expect(self):
        rows = read_rows(BENCH / "rows", {})
        self.assertEqual(len({row.name for row in rows}), len(rows))
        for row in rows:
            self.assertIsInstance(row.expected_result(row.args), int, row.name)


unittest.main()
