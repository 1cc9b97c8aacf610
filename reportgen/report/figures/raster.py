"""The marks that are pictures: heat maps and the gel."""

import shutil
import subprocess
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from lxml import etree
from numpy.typing import NDArray
from PIL import Image

from reportgen.arrays import Floats
from reportgen.report.colours import PEAK_GREEN, rgb
from reportgen.report.figures.description import Cells, GelImage

Pixels = NDArray[np.uint8]
DARKEST = 63
_PRINT_COLUMNS = 1500


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def png_uri(pixels: Pixels) -> str:
    buffer = BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG", compress_level=3)
    return data_uri(buffer.getvalue(), "image/png")


@cache
def _generic_fonts() -> dict[str, Any]:
    """resvg takes "sans-serif" to mean Arial, and without that font it drops the text."""
    if not (program := shutil.which("fc-match")):
        return {}
    return {
        f"{kind.replace('-', '_')}_family": subprocess.run(
            [program, "--format=%{family[0]}", kind], capture_output=True, text=True, check=False
        ).stdout
        for kind in ("serif", "sans-serif")
    }


def svg_to_png(svg: bytes, width_px: int | None = None, zoom: float | None = None) -> bytes:
    """Draw only what the SVG itself holds, never a file that it links to."""
    import resvg_py

    root = etree.fromstring(svg, etree.XMLParser(resolve_entities=False, huge_tree=True))
    etree.strip_elements(root, etree.Entity, with_tail=False)
    for picture in root.iter("{*}image", "{*}feImage"):
        for name, link in picture.items():
            if str(name).endswith("href") and not str(link).startswith("data:"):
                del picture.attrib[name]
    text = etree.tostring(root, encoding="unicode")
    return bytes(
        resvg_py.svg_to_bytes(
            svg_string=text, width=width_px, zoom=zoom, dpi=96, **_generic_fonts()
        )
    )


def encode_gel(mz: Floats, darkness: Floats, peaks: Sequence[Floats]) -> Pixels:
    """Pack darkness (0 to 1) and, in the lowest bit, the peaks, so one picture serves both gels."""
    pixels: Pixels = 2 * np.rint(DARKEST * np.clip(darkness, 0, 1)).astype(np.uint8)
    borders = (mz[1:] + mz[:-1]) / 2
    for row, positions in zip(pixels, peaks, strict=True):
        on_the_axis = positions[(positions >= mz[0]) & (positions <= mz[-1])]
        row[np.searchsorted(borders, on_the_axis)] |= 1
    return pixels


def gel_picture(gel: GelImage, detail: int = 1) -> Pixels:
    """Return the gel on even steps of m/z, each as dark as its darkest point."""
    edges = np.linspace(gel.mz[0], gel.mz[-1], detail * _PRINT_COLUMNS, endpoint=False)
    starts = np.searchsorted(gel.mz, edges)
    shades = np.maximum.reduceat(gel.pixels >> 1, starts, axis=1)
    grey = (255 - shades * (255 / DARKEST)).astype(np.uint8)
    if not gel.show_peaks:
        return _enlarged(grey, 1)
    picture = np.stack([grey] * 3, axis=-1)
    peaks = np.maximum.reduceat(gel.pixels & 1, starts, axis=1) > 0
    # Wide enough to show in print.
    for _ in range(2 * detail - 1):
        peaks[:, 1:] |= peaks[:, :-1].copy()
    peaks = np.roll(peaks, 1 - detail, axis=1)
    picture[peaks] = rgb(PEAK_GREEN)
    return _enlarged(picture, 1)


def cells_picture(cells: Cells) -> Pixels:
    stops = np.linspace(*cells.limits, len(cells.colours))
    channels = np.array([rgb(colour) for colour in cells.colours]).T
    picture = np.stack([np.interp(cells.values, stops, channel) for channel in channels], axis=-1)
    pixels = np.nan_to_num(picture, nan=255).astype(np.uint8)
    return _enlarged(pixels, max(1, 600 // pixels.shape[1]))


def _enlarged(pixels: Pixels, across: int) -> Pixels:
    # PDF viewers blur a small picture when they stretch it.
    return pixels.repeat(max(1, 400 // len(pixels)), axis=0).repeat(across, axis=1)
