"""Troupe against the best peer of each row, as bars on a logarithmic scale."""

import math
from html import escape

from table import number

WIDTH, TOP, PITCH = 820, 76, 22
BARS_LEFT, BARS_RIGHT = 190, 660
AHEAD, BEHIND, INK, GRID = "#2a78c2", "#d9622b", "#24292f", "#d8dee4"


def text(x, y, words, anchor="start", size=12):
    return (f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" font-size="{size}" fill="{INK}">'
            f"{escape(words)}</text>")


def upright(x, top, bottom, colour, width=1):
    return f'<path d="M{x:.0f} {top}V{bottom}" stroke="{colour}" stroke-width="{width}"/>'


def as_svg(results):
    # A row with an absolute target, such as "no CPU when idle", has no ratio worth drawing.
    shown = [result for result in results if result.ratio and not result.row.under]
    reach = [0.5, 2, *(result.ratio for result in shown)]
    reach += [result.row.times_best_peer or 1 for result in shown]
    low, high = math.floor(math.log2(min(reach))), math.ceil(math.log2(max(reach)))
    bottom = TOP + PITCH * len(shown)

    def x_of(ratio):
        return BARS_LEFT + (math.log2(ratio) - low) / (high - low) * (BARS_RIGHT - BARS_LEFT)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 14}" '
        f'width="{WIDTH}" font-family="sans-serif">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(14, 24, "How many times faster Troupe is than the best peer", size=15),
        text(14, 43, "Logarithmic scale. Bars left of 1x are losses. A black mark is the target."),
    ]
    for power in range(low, high + 1):
        x = x_of(2**power)
        parts += [upright(x, TOP, bottom, GRID), text(x, TOP - 6, f"{2**power:g}x", "middle")]
    for index, result in enumerate(shown):
        y = TOP + PITCH * index
        left, right = sorted([x_of(1), x_of(result.ratio)])
        parts += [
            text(BARS_LEFT - 10, y + 15, result.row.name, "end"),
            f'<rect x="{left:.0f}" y="{y + 4}" width="{max(1, right - left):.0f}" height="14" '
            f'fill="{AHEAD if result.ratio >= 1 else BEHIND}"/>',
            text(BARS_RIGHT + 14, y + 15, f"{number(result.ratio)}x {result.peers[0]}"),
        ]
        if result.row.times_best_peer:
            parts.append(upright(x_of(result.row.times_best_peer), y + 1, y + 21, INK, 2))
    return "\n".join([*parts, "</svg>", ""])
