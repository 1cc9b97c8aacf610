"""The email that carries a report."""

from collections.abc import Sequence
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid

import jinja2

from reportgen.archive.names import header_text, slug
from reportgen.errors import InputError
from reportgen.runs.record import Run
from reportgen.study.settings import BrandingSettings

_TEMPLATES = ("email/subject.txt", "email/body.txt", "email/body.html")
_RUN_FIELDS = ("title", "client", "analyst", "headline")


def _render(branding: BrandingSettings, fields: dict[str, str]) -> list[str]:
    """Return the subject, the plain text and the HTML."""
    own = jinja2.FileSystemLoader(branding.templates or [], encoding="utf-8-sig")
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([own, jinja2.PackageLoader("reportgen_templates", "")]),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    texts = []
    for name in _TEMPLATES:
        try:
            texts.append(environment.get_template(name).render(fields, branding=branding))
        except (jinja2.TemplateError, UnicodeError) as error:
            raise InputError(
                f"The template {name} cannot be used ({error}). Mend it in the folder that "
                "[branding] templates names, or remove it."
            ) from None
    return texts


def check_templates(branding: BrandingSettings) -> None:
    _render(branding, {name: name for name in (*_RUN_FIELDS, "number", "date", "attachment")})


def compose(
    run: Run, pdf: bytes, recipients: Sequence[Address], branding: BrandingSettings
) -> EmailMessage:
    about = run.results["run"]
    number = f"{run.number:03}"
    attachment = f"{slug(about['title'])}-report-{number}.pdf".lstrip("-")
    fields = {name: about[name] for name in _RUN_FIELDS}
    fields |= {"number": number, "date": about["created"][:10], "attachment": attachment}
    subject, text, html = _render(branding, fields)

    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    message["Subject"] = header_text(subject)
    message["To"] = recipients
    message.set_content(text)
    message.add_alternative(html, subtype="html")
    message.add_attachment(pdf, maintype="application", subtype="pdf", filename=attachment)
    return message


def stamp(message: EmailMessage, sender: Address) -> None:
    """Add the headers that a mail program would add on sending."""
    message["From"] = sender
    message["Date"] = formatdate(localtime=True)
    message["Message-ID"] = make_msgid(domain=sender.domain)
