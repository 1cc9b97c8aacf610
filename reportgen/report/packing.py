"""Numbers as compact text for the page. explorers.js undoes each step."""

import zlib
from base64 import b64encode
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_LEVELS = 2047


def pack_numbers(values: ArrayLike, exact: bool = False) -> str:
    """Keep about five significant digits or, if `exact`, seven."""
    bits = np.ravel(values).astype("<f4").view("<u4")
    return _pack(bits if exact else (bits + 0x80) & 0xFFFFFF00)


def pack_curve(values: ArrayLike) -> dict[str, Any]:
    """Keep a long line to a thousandth of its height, and finer near its foot."""
    heights = np.asarray(values, float)
    low, span = float(heights.min()), float(np.ptp(heights))
    levels = np.rint(_LEVELS * np.sqrt((heights - low) / (span or 1))).astype(int)
    steps = np.diff(levels, prepend=0)
    # Steps of 0, -1, 1, -2 become 0, 1, 2, 3, so that a small step is a small number.
    folded = np.where(steps < 0, -2 * steps - 1, 2 * steps).astype("<u2")
    return {"low": low, "unit": span / _LEVELS**2, "steps": _pack(folded)}


def _pack(numbers: NDArray[Any]) -> str:
    # All first bytes, then all second bytes: neighbours are then alike, and compress well.
    planes = numbers.view(np.uint8).reshape(-1, numbers.itemsize).T
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    packed = b"".join(packer.compress(p.tobytes()) + packer.flush(zlib.Z_BLOCK) for p in planes)
    return b64encode(packed + packer.flush()).decode()
