"""The links by which a table opens a feature or a spectrum on the screen."""

import json


def open_feature(feature_id: str, group_1: str | None = None, group_2: str | None = None) -> str:
    """What a table's cell needs to open a feature, in the comparison of these two groups."""
    sides = [side if isinstance(side, str) else "" for side in (group_1, group_2)]
    return json.dumps(["feature", feature_id, *sides], ensure_ascii=False)


def open_spectrum(name: str) -> str:
    """What a table's cell needs to open a spectrum."""
    return json.dumps(["spectrum", name], ensure_ascii=False)
