"""The facility's logo and its own templates."""

import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from urllib.request import urlopen

from jinja2 import (
    BaseLoader,
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PackageLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateError,
    TemplateSyntaxError,
    meta,
)
from lxml import etree
from PIL import Image, UnidentifiedImageError

from reportgen.errors import InputError, suggest
from reportgen.report.figures.raster import data_uri
from reportgen.storage.names import as_printed

_LOGO_LIMIT_BYTES = 2_000_000
_LOGO_PIXELS = (900, 240)


def logo_uri(path: str) -> str:
    try:
        if Path(path).stat().st_size > _LOGO_LIMIT_BYTES:
            raise ValueError("it is larger than 2 MB")
        content = Path(path).read_bytes()
        if Path(path).suffix.lower() == ".svg":
            return _svg_uri(content)
        return _bitmap_uri(content, _LOGO_PIXELS)
    except UnidentifiedImageError:
        reason = "it is not a picture"
    except (OSError, ValueError, etree.XMLSyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or str(error)
    raise InputError(
        f"[branding] logo: {path} cannot be used ({reason}). Name a PNG, JPEG or SVG file."
    )


def _bitmap_uri(content: bytes, largest: tuple[int, int]) -> str:
    # RGBA, because PDF/A with an sRGB intent admits no CMYK picture.
    picture = Image.open(BytesIO(content)).convert("RGBA")
    picture.thumbnail(largest)
    buffer = BytesIO()
    picture.save(buffer, "PNG")
    return data_uri(buffer.getvalue(), "image/png")


def _svg_uri(content: bytes) -> str:
    """The SVG, with the pictures inside it made fit for PDF/A, which forbids smoothing."""
    svg = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    for picture in svg.iter("{*}image"):
        picture.set("image-rendering", "optimizeSpeed")
        if style := picture.get("style"):
            picture.set("style", re.sub("image-rendering[^;]*;?", "", style))
        for name in map(str, picture.attrib):
            if name.endswith("href") and (link := picture.get(name, "")).startswith("data:"):
                inner, is_svg = urlopen(link).read(), link.startswith("data:image/svg")
                picture.set(name, _svg_uri(inner) if is_svg else _bitmap_uri(inner, (900, 900)))
    return data_uri(etree.tostring(svg.getroottree()), "image/svg+xml")


def environment(overrides: str | None) -> Environment:
    """The facility's templates come first; they can extend ours as "default/NAME"."""
    ours = PackageLoader("reportgen_templates", ".")
    loaders: list[BaseLoader] = [ours, PrefixLoader({"default": ours})]
    if overrides:
        loaders.insert(0, FileSystemLoader(overrides, encoding="utf-8-sig"))
    return Environment(
        loader=ChoiceLoader(loaders),
        autoescape=True,
        finalize=as_printed,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


@contextmanager
def blaming(overrides: str | None) -> Iterator[None]:
    """Turn a failure in one of the facility's templates into a message with its line."""
    try:
        yield
    except (TemplateError, TypeError, ValueError, ArithmeticError) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [f for f in frames if overrides and Path(f.filename).is_relative_to(overrides)]
        if not own:
            raise
        raise InputError(f"{own[-1].filename}, line {own[-1].lineno}: {error}") from None


def template_problems(overrides: str) -> list[str]:
    """Name the facility's templates that cannot be read, or that nothing would use."""
    if not Path(overrides).is_dir():
        return [f"[branding] templates: {overrides} is not a folder."]
    jinja = environment(None)
    used: set[str | None] = set(jinja.list_templates())
    names = [
        name
        for name in FileSystemLoader(overrides).list_templates()
        if name.endswith((".html", ".css", ".js")) and not name.startswith("email/")
    ]
    problems = []
    for name in names:
        path = Path(overrides, name)
        try:
            used.update(meta.find_referenced_templates(jinja.parse(path.read_text("utf-8-sig"))))
        except TemplateSyntaxError as error:
            problems.append(f"{path}, line {error.lineno}: {error.message}")
        except (OSError, UnicodeError) as error:
            problems.append(f"{path} cannot be read as UTF-8 text ({error}).")
    return problems + [
        f"{Path(overrides, name)} replaces no template of the report, and none includes it."
        + suggest(name, jinja.list_templates())
        for name in names
        if name not in used
    ]
