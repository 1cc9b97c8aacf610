"""Random streams."""

import zlib

import numpy as np


def stage_rng(seed: int, stage: str) -> np.random.Generator:
    """Give each stage its own stream, so that switching one off changes no other."""
    return np.random.default_rng([seed, zlib.crc32(stage.encode())])
