"""Spectra, peak lists and peak tables, as instruments and people save them."""

from reportgen.readers.files import FileReading, read_file, read_spectra
from reportgen.readers.find import Survey, find_spectra, survey_folder
from reportgen.readers.inventory import Contents, Entry, describe, describe_files, spot_ids
from reportgen.readers.names import on_disk, readable, source_files, split_spot
from reportgen.readers.spacing import with_dropped_zeros
from reportgen.readers.tabular.answers import NO_ANSWERS, Answers

__all__ = [
    "NO_ANSWERS",
    "Answers",
    "Contents",
    "Entry",
    "FileReading",
    "Survey",
    "describe",
    "describe_files",
    "find_spectra",
    "on_disk",
    "read_file",
    "read_spectra",
    "readable",
    "source_files",
    "split_spot",
    "spot_ids",
    "survey_folder",
    "with_dropped_zeros",
]
