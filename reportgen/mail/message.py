"""The email that carries a report."""

from collections.abc import Mapping, Sequence
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid

import jinja2

from reportgen.errors import InputError
from reportgen.mail.news import news
from reportgen.runs.record import Run
from reportgen.storage.names import as_printed, header_text, slug
from reportgen.study.settings import BrandingSettings

_POLICY = SMTP.clone(cte_type="7bit", refold_source="none")
_TEMPLATES = ("email/subject.txt", "email/body.txt", "email/body.html")
_RUN_FIELDS = ("title", "client", "project", "analyst", "headline", "reason")


def _render(branding: BrandingSettings, fields: Mapping[str, object]) -> list[str]:
    """Return the subject, the plain text and the HTML."""
    own = jinja2.FileSystemLoader(branding.templates or [], encoding="utf-8-sig")
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([own, jinja2.PackageLoader("reportgen_templates", "")]),
        autoescape=jinja2.select_autoescape(["html"]),
        finalize=as_printed,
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
    names = (*_RUN_FIELDS, "number", "date", "attachment", "supersedes")
    _render(branding, {name: name for name in names} | {"news": ["news"]})


def _address_list(recipients: Sequence[Address]) -> str:
    """Give each address its own line. Some releases of Python encode a comma where they fold."""
    folded = (_POLICY.header_factory("To", str(each)).fold(policy=_POLICY) for each in recipients)
    return ",\r\n ".join(line.removeprefix("To:").strip() for line in folded)


def compose(
    run: Run,
    pdf: bytes,
    recipients: Sequence[Address],
    branding: BrandingSettings,
    last_sent: Run | None = None,
) -> EmailMessage:
    """`last_sent` is the study's latest report that all these recipients already have."""
    about, number = run.results.run, f"{run.number:03}"
    attachment = f"{slug(about.title)}-report-{number}.pdf".lstrip("-")
    supersedes = f"{about.supersedes:03}" if about.supersedes else ""
    fields = {name: getattr(about, name) for name in _RUN_FIELDS}
    fields |= {"number": number, "date": about.created[:10], "attachment": attachment}
    fields |= {"supersedes": supersedes, "news": list(news(run, last_sent))}
    subject, text, html = _render(branding, fields)
    if supersedes:
        # Here and not in the template, so that a lab's own subject cannot lack it.
        subject = f"{subject.strip()} (correction, replaces report {supersedes})"

    message = EmailMessage(_POLICY)
    message["Subject"] = header_text(subject)
    message.set_raw("To", _address_list(recipients))
    message.set_content(text)
    message.add_alternative(html, subtype="html")
    message.add_attachment(pdf, maintype="application", subtype="pdf", filename=attachment)
    return message


def stamp(message: EmailMessage, sender: Address, message_id: str | None = None) -> None:
    """Add the headers that a mail program would add on sending."""
    message["From"] = sender
    message["Date"] = formatdate(localtime=True)
    message["Message-ID"] = message_id or make_msgid(domain=sender.domain)
