"""Widths that vary along the m/z axis, and their notation."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError

MIN_PPM, MAX_PPM = 10, 1_000_000
_NUMBER = r"\s*([0-9]+(?:\.[0-9]*)?(?:e[+-]?[0-9]+)?)\s*"


@dataclass(frozen=True)
class Window:
    """A full width in ppm: linear between knots, constant beyond them."""

    knots_mz: tuple[float, ...]
    knots_ppm: tuple[float, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read "2000 ppm" or "(22000,50000):(42000,150000) ppm"."""
        body, unit, rest = text.lower().rpartition("ppm")
        single = re.fullmatch(_NUMBER, body)
        knots = [re.fullmatch(rf"\({_NUMBER},{_NUMBER}\)", k.strip()) for k in body.split(":")]
        if not unit or rest.strip() or not (single or all(knots)):
            raise InputError(
                f'{text!r} is not a window. Write a width such as "2000 ppm", or knots of m/z '
                'and width such as "(22000,50000):(42000,150000) ppm".'
            )
        pairs = [(float(k[1]), float(k[2])) for k in knots if k]
        mz, ppm = zip(*([(0.0, float(single[1]))] if single else pairs), strict=True)
        if not all(a < b for a, b in pairwise((*mz, math.inf))):
            raise InputError(f"{text!r}: list the knots by rising m/z.")
        if not all(MIN_PPM <= width <= MAX_PPM for width in ppm):
            raise InputError(f"{text!r}: give widths from {MIN_PPM} to {MAX_PPM:,} ppm.")
        return cls(mz, ppm)

    def __str__(self) -> str:
        if len(self.knots_ppm) == 1:
            return f"{self.knots_ppm[0]:.12g} ppm"
        knots = zip(self.knots_mz, self.knots_ppm, strict=True)
        return ":".join(f"({mz:.12g},{ppm:.12g})" for mz, ppm in knots) + " ppm"

    def ppm(self, mz: Floats) -> Floats:
        return np.asarray(np.interp(mz, self.knots_mz, self.knots_ppm))

    def daltons(self, mz: Floats) -> Floats:
        return self.ppm(mz) * mz * 1e-6

    def steps(self, low_mz: float, high_mz: float, per_window: float) -> Floats:
        """Return m/z values from low to high, `per_window` of them to each window width."""
        log_mz = np.linspace(np.log(low_mz), np.log(high_mz), 512)
        middles = np.exp((log_mz[1:] + log_mz[:-1]) / 2)
        windows = np.append(0, np.cumsum(np.diff(log_mz) / (self.ppm(middles) * 1e-6)))
        wanted = np.linspace(0, windows[-1], max(2, math.ceil(windows[-1] * per_window) + 1))
        return np.asarray(np.exp(np.interp(wanted, windows, log_mz)))
