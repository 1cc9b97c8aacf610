"""Spectra, peak lists and peak tables, as instruments and people save them."""

from reportgen.readers.files import (
    FileReading,
    describe,
    read_file,
    read_spectra,
    read_spots,
    source_files,
    split_spot,
    spot_ids,
)
from reportgen.readers.find import find_spectra, survey_folder
from reportgen.readers.inventory import Contents, Entry, Survey
from reportgen.readers.spacing import with_dropped_zeros

__all__ = [
    "Contents",
    "Entry",
    "FileReading",
    "Survey",
    "describe",
    "find_spectra",
    "read_file",
    "read_spectra",
    "read_spots",
    "source_files",
    "split_spot",
    "spot_ids",
    "survey_folder",
    "with_dropped_zeros",
]
