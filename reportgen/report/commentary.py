"""The analyst's commentary.md, split among the report's sections."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from reportgen.report.vocabulary import outcome_title
from reportgen.storage.names import without_controls

_WEB_OR_MAIL = re.compile(r"https?://|mailto:", re.IGNORECASE)


class _Markdown(MarkdownIt):
    """Markdown in which tags and pictures stay text, and links lead only to the web or to mail."""

    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False})
        self.enable("table").disable("image")

    def validateLink(self, url: str) -> bool:
        return bool(_WEB_OR_MAIL.match(url))


@dataclass
class Passage:
    heading: str
    section: str | None
    """None when the heading names no section."""
    line: int
    level: str = "h6"
    tokens: list[Token] = field(default_factory=list)

    def html(self) -> Markup:
        markdown = _Markdown()
        return Markup(markdown.renderer.render(self.tokens, markdown.options, {}))


def passages(commentary: str, titles: Mapping[str, str]) -> list[Passage]:
    """Split at headings that give a section's name or title. Text above them is the summary's.

    A deeper heading inside a section is the analyst's own subheading.
    """
    known = {
        _plain(words): name
        for name, title in titles.items()
        for words in (name, title, outcome_title(title))
    }
    found = [Passage("", "summary", 1)]
    tokens = iter(_Markdown().parse(without_controls(commentary)))
    for token in tokens:
        if token.type != "heading_open":
            found[-1].tokens.append(token)
            continue
        words, closing = next(tokens), next(tokens)
        inside = found[-1].section and token.tag > found[-1].level
        if inside or token.level > 0:
            token.tag = closing.tag = "h4"
            found[-1].tokens += [token, words, closing]
        else:
            line = token.map[0] + 1 if token.map else 0
            section = known.get(_plain(words.content))
            found.append(Passage(words.content, section, line, token.tag))
    return [passage for passage in found if passage.tokens]


def _plain(heading: str) -> str:
    """Let "2. Pre-processing:" be "preprocessing"."""
    return "".join(filter(str.isalpha, heading.casefold()))
