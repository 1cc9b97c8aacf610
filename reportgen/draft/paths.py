"""Rows for spectra that are named by their paths, and have no sheet."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reportgen.draft.choose import choose_files
from reportgen.draft.guess import ALONE, guess_samples, spot_folder
from reportgen.errors import InputError
from reportgen.readers import (
    Contents,
    Entry,
    describe_files,
    source_files,
    split_spot,
    survey_folder,
)
from reportgen.spectra.spectrum import Kind
from reportgen.study.names import with_names
from reportgen.study.study import Row


def rows_for_paths(
    paths: Sequence[Path], kind: Kind | None = None, notes: list[str] | None = None
) -> list[Row]:
    """Return a test row for each spectrum in the files and folders.

    A folder that holds several kinds of file gives those of `kind`, and `notes` says so.
    """
    files: dict[Path, Contents] = {}
    tops, problems = [], []
    # Unlike resolve, abspath lets a link keep its own name.
    split = [split_spot(Path(), str(given)) for given in paths]
    places = [(Path(os.path.abspath(path)), spot) for path, spot in split]  # noqa: PTH100
    named = dict.fromkeys(path for path, _ in places if path.is_file())
    described = dict(zip(named, describe_files(named), strict=True))
    for given, (path, spot) in zip(paths, places, strict=True):
        if not path.exists():
            problems.append(f"{given}: there is no such file or folder.")
            continue
        if path.is_dir():
            tops.append(path)
            found, left_out = choose_files(survey_folder(path).files, path, kind)
            if notes is not None:
                notes += left_out
        else:
            found = [described[path]]
        if not found:
            problems.append(f"{given}: there are no spectra in this folder.")
        for contents in found:
            file = source_files(contents.path)[0]
            earlier = files[file].entries if file in files else ()
            entries = {e.id: e for e in (*earlier, *([Entry(spot)] if spot else contents.entries))}
            files[file] = replace(contents, path=file, entries=tuple(entries.values()))
    if problems:
        raise InputError(*problems)
    tops += [spot_folder(path).parent for path in files]
    try:
        top = Path(os.path.commonpath(tops))
    except ValueError:  # On several Windows drives.
        top = tops[0]
    rows = []
    for number, guess in enumerate(guess_samples(files.values(), top, bare_numbers=False), 1):
        sample = guess.file if guess.basis in ALONE else guess.sample
        rows.append(Row(number, guess.file, guess.path, sample, sample, "test", guess.spot))
    return with_names(rows)
