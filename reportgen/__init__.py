"""From MALDI-TOF and SELDI-TOF spectra to a client report that can be believed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reportgen.errors import InputError, RunError

if TYPE_CHECKING:
    from reportgen.driver import run
    from reportgen.model.file import load_model
    from reportgen.readers import read_spectra
    from reportgen.stages.prediction import predict

__version__ = "0.3.0"
__all__ = ["InputError", "RunError", "load_model", "predict", "read_spectra", "run"]

_HOMES = {
    "run": "driver",
    "load_model": "model.file",
    "predict": "stages.prediction",
    "read_spectra": "readers",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `reportgen --help` does not wait for numpy.
    if name not in _HOMES:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    return getattr(import_module(f"reportgen.{_HOMES[name]}"), name)
