"""Puts labels on a sketch where they hide neither each other nor the marks."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

_LETTER, _LINE, _MARK = 8, 16, 6  # pixels: a letter's width, a line's height, and a mark's radius
_GAPS = range(8, 140, 12)
_TURNS = np.exp(1j * np.radians([-30, -150, 30, 150, 0, 180, -60, -120, 60, 120, -90, 90]))
_MOST_RUNS = 5


def numbers_text(numbers: Sequence[int]) -> str:
    """As "1-4, 7", of rising numbers."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0])]
    texts = [f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs]
    return ", ".join(texts[:_MOST_RUNS] + ["…"] * (len(texts) > _MOST_RUNS))


def _covered(middle: complex, half: complex) -> tuple[slice, slice]:
    first, last = middle - half, middle + half
    return slice(max(0, round(first.real)), round(last.real)), slice(max(0, round(first.imag)), round(last.imag))


def placed_labels(
    spots: Sequence[tuple[float, float]], texts: Sequence[str], width: int, height: int
) -> Iterator[dict[str, tuple[float, float]]]:
    """For each mark, the `middle` of its label, and the `edge` at which a line from the mark meets that."""
    taken = np.zeros((width, height), bool)
    for spot in spots:
        taken[_covered(complex(*spot), complex(_MARK, _MARK))] = True
    for spot, text in zip(spots, texts, strict=True):
        half, fewest = complex(_LETTER * len(text), _LINE) / 2, np.inf
        for gap, turn in ((gap, turn) for gap in _GAPS for turn in _TURNS):
            edge = complex(*spot) + gap * turn
            middle = edge + complex(half.real * np.sign(round(turn.real, 3)), half.imag * turn.imag)
            under = taken[_covered(middle, half)]
            hidden = 4 * half.real * half.imag - under.size + np.count_nonzero(under)  # off the sketch, or on others
            if hidden < fewest:
                fewest, best = hidden, (middle, edge)
            if not hidden:
                break
        taken[_covered(best[0], half)] = True
        yield {name: (round(at.real, 1), round(at.imag, 1)) for name, at in zip(("middle", "edge"), best, strict=True)}
