"""A table of several spectra on one m/z axis, whichever way it lay in its file."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import TypeVar

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.cells.words import are_row_numbers
from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.readers.headers import names_a_label, names_a_sample, names_an_id
from reportgen.readers.limits import MOST_REPLICATES
from reportgen.readers.points import Spot
from reportgen.readers.spacing import is_peak_list
from reportgen.spectra.spectrum import Kind, Spectrum

FEWEST_PROFILE_POINTS = 1500
MOST_GROUPS = 6
Labels = Mapping[str, Sequence[str]]
Spots = Callable[[str], Iterator[Spot]]
"""Takes the name of the worksheet, where IDs need it to be distinct."""
Key = TypeVar("Key")


@dataclass(frozen=True)
class PeakTable:
    mz: Floats
    """In the file's order; NaN where the features go by their names."""
    size: int
    labels: Labels
    """A text for each spectrum, by the header of its column or row."""
    read_values: Callable[[], Floats]
    """A row a spectrum. It is the slow part, which a list of the IDs does without."""
    layout: str
    """Such as "a row a spectrum, and m/z across the top"."""
    remarks: Sequence[str] = ()
    id_label: str | None = None
    names: Sequence[str] = ()
    """Of the features."""
    places: Sequence[str] = ()
    """Of the spectra, such as "row 5"."""
    question: str = ""
    """It is asked only once the table is known to be the study's, and no list of patients."""

    def spots(self, worksheet: str = "") -> Iterator[Spot]:
        label = _id_label(self.labels) if self.id_label is None else self.id_label
        names = list(self.labels[label]) if label is not None else []
        if "" in names:
            raise nameless(self.places[names.index("")])
        is_named = len(set(names)) == self.size
        ids = names if is_named else [str(number + 1) for number in range(self.size)]
        is_numbered = not is_named or (not label and are_row_numbers(names))
        # The sheet wants a column of names such as `sample`, even where they serve as IDs too.
        others = {name: texts for name, texts in self.labels.items() if name}
        samples = shared_samples(self.labels, label, self.size)
        # Words without a header that name neither the spectra nor their samples may be groups.
        unheaded = self.labels.get("", ())
        if len(set(unheaded)) < len(unheaded) and list(unheaded) != samples:
            others.setdefault("label", unheaded)
        how_read = self._how_read(label if is_named else None, others)
        for row, name in enumerate(ids):
            full_name = f"{worksheet}/{name}" if worksheet else name
            yield Spot(
                full_name,
                partial(self._spectrum, row, full_name),
                columns={header: texts[row] for header, texts in others.items()},
                scanned=samples[row],
                how_read=how_read,
                kind="peak_table" if self._is_no_profile else None,
                names=() if self._has_mz else self._names,
                is_numbered=is_numbered,
                worksheet=worksheet,
                question=self.question,
            )

    def _how_read(self, id_label: str | None, labels: Labels) -> str:
        source = f"under {id_label!r}" if id_label else "that the table gives them"
        others = [repr(name) for name in labels if name != id_label]
        span = (
            f"{self.names[0]!r} to {self.names[-1]!r}"
            if not self._has_mz
            else f"m/z {self._axis[0]:.1f} to {self._axis[-1]:.1f}"
        )
        sentences = [
            f"Read as {count(self.size, 'spectrum', 'spectra')} of {count(len(self.mz), 'value')} "
            f"({span}), with {self.layout}.",
            "They have no distinct names, and so are numbered from 1."
            if id_label is None
            else f"They go by the names {source}.",
            f"Taken for labels, not for peaks: {listing(others, most=12)}." if others else "",
            *self.remarks,
        ]
        return " ".join(filter(None, sentences))

    @cached_property
    def _has_mz(self) -> bool:
        return not np.isnan(self.mz).any()

    @cached_property
    def _is_no_profile(self) -> bool:
        return len(self.mz) < FEWEST_PROFILE_POINTS or not self._has_mz

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self.mz if self._has_mz else self.names)

    @cached_property
    def _names(self) -> tuple[str, ...]:
        names = tuple(self.names[i] for i in self._order) if self.names else ()
        if not self._has_mz and (twice := [a for a, b in pairwise(names) if a == b]):
            raise InputError(f"has the feature {twice[0]!r} more than once. Rename or delete one.")
        return names

    @cached_property
    def _axis(self) -> Floats:
        mz = self.mz[self._order]
        if (repeated := mz[1:][np.diff(mz) == 0]).size:
            raise InputError(
                f"has m/z {repeated[0]:.10g} more than once. Give each peak its own m/z, with more "
                "decimals, or delete one."
            )
        return mz

    @cached_property
    def _values(self) -> Floats | InputError:
        """A problem is kept too, so that the table is not parsed again for each of its rows."""
        if self.question:
            return InputError(self.question)
        try:
            values = self.read_values()
        except InputError as error:
            return error
        if (np.diff(self._order) != 1).any():
            for row in values:
                row[:] = row[self._order]
        return values

    @cached_property
    def _kind(self) -> Kind:
        """Whole spectra may be laid out as a table too: their neighbouring values are alike."""
        values = self._values
        if self._is_no_profile or isinstance(values, InputError):
            return "peak_table"
        if is_peak_list(self._axis) or np.isnan(values).any():
            return "peak_table"
        some = values[:20]
        near, far = (np.abs(some[:, lag:] - some[:, :-lag]).mean() for lag in (1, 200))
        return "profile" if near < far / 2 else "peak_table"

    def _spectrum(self, row: int, name: str) -> Spectrum:
        if isinstance(self._values, InputError):
            raise WholeFileError(*self._values.problems)
        return Spectrum(self._axis, self._values[row], name, kind=self._kind, names=self._names)


class WholeFileError(InputError):
    """A problem of the whole table, which is not to be repeated for each of its rows."""


def nameless(place: str) -> InputError:
    return InputError(
        f"{place} has numbers and no name, and they are not the totals or means of the others. "
        "Give it a name if it is a spectrum, or delete it."
    )


def shared_samples(labels: Labels, id_label: str | None, size: int) -> list[str | None]:
    """Return the sample of each spectrum, where the table shows that some are replicates."""
    for header in filter(lambda header: names_a_sample(header) or header == id_label, labels):
        repeats = Counter(labels[header])
        # "Sample" may head the groups, or the kind of specimen.
        if 1 < max(repeats.values()) <= min(MOST_REPLICATES, max(len(repeats), 3)):
            return [name or None for name in labels[header]]
    return [None] * size


def of_the_same_features(
    tables: Mapping[Key, Collection[str]], like: Collection[str] = ()
) -> list[Key]:
    """Return the tables with m/z, or else those that share most names with the one of the most."""
    if not like and (with_mz := [key for key, names in tables.items() if not names]):
        return with_mz
    wanted = set(like) or max(map(set, tables.values()), key=len, default=set())
    return [key for key, own in tables.items() if 2 * len(wanted.intersection(own)) >= len(own)]


def _id_label(labels: Labels) -> str | None:
    """Return the label that names the spectra: distinct names at best, else the sample's."""

    def are_distinct(header: str) -> bool:
        filled = list(filter(None, labels[header]))
        return len(set(filled)) == len(filled) and (len(filled) > 2 or all(labels[header]))

    def are_names(header: str) -> bool:
        are_words = not all(text.replace(".", "").isdigit() for text in labels[header] if text)
        is_full = all(labels[header]) or header == next(iter(labels))
        return are_words and is_full and not names_a_label(header) and are_distinct(header)

    def are_repeated_codes(header: str) -> bool:
        """Replicates of P1 to P20 must not pass for samples, whatever their header."""
        codes = set(filter(None, labels[header]))
        are_codes = all(re.search(r"\d", code) and not code.isdecimal() for code in codes)
        return are_codes and len(codes) > MOST_GROUPS and not names_a_label(header)

    called_ids = [h for h in labels if names_an_id(h) or not (h or "" in labels[h])]
    # R and pandas number the rows in a first column without a header.
    called_ids.sort(key=lambda header: not header and not are_names(header))
    edges = [*labels][:1] + [*labels][-1:]
    candidates = [*filter(are_distinct, called_ids), *filter(are_names, edges), *called_ids]
    candidates += filter(are_repeated_codes, edges[:1])
    named = [header for header in candidates if header or not are_row_numbers(labels[header])]
    whole = [header for header in candidates if all(labels[header])]
    if named and not set(named) & set(whole):
        return named[0]
    return next(iter(whole), None)
