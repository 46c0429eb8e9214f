"""Parses mail addresses, and sends mail over SMTP."""

import re
import smtplib
import ssl
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from builder.engine.errors import StepError, UnconfirmedRequest
from builder.resources.connections import ResolvedConnection
from builder.tls import tls_context
from contract.connections import SmtpConnection

TIMEOUT_SECONDS = 30  # the timeout of each socket operation
MAILBOX = re.compile(r"([A-Za-z0-9#$&'*+/=?^_`{|}~.-]+)@([\w-]+(?:\.[\w-]+)*)")
QUOTED = r'"(?:[^"\\]|\\.)*+"'
NAMED = re.compile(rf"(?:(?P<quoted>{QUOTED})\s*|(?P<plain>[^<>@]*))<(?P<mailbox>[^<>]*)>")
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Address(NamedTuple):
    name: str
    mailbox: str


def read_address(text: str) -> Address:
    """Parses exactly one address, so that an inserted value cannot add a recipient or a header."""
    named = NAMED.fullmatch(text.strip())
    if CONTROL.search(text.strip()) or "=?" in text:  # a reader would decode that into something else
        raise _invalid_address(text)
    return address(name_in(named), named["mailbox"]) if named else address("", text)


def name_in(named: re.Match[str]) -> str:
    return re.sub(r"\\(.)", r"\1", named["quoted"][1:-1]) if named["quoted"] else named["plain"]


def address(name: str, mailbox: str) -> Address:
    """Validates the mailbox. The name may be any text."""
    if (found := MAILBOX.fullmatch(mailbox.strip())) and "=?" not in mailbox:
        with suppress(UnicodeError):
            return Address(one_line(name).replace("=?", "=_"), f"{found[1]}@{found[2].encode('idna').decode()}")
    raise _invalid_address(mailbox)


def one_line(text: str) -> str:
    return " ".join(CONTROL.sub(" ", text).split())


def _invalid_address(text: str) -> StepError:
    return StepError("wrong_type", f"{text!r:.200} is not one mail address. For several, give a list.")


def check(opened: ResolvedConnection[SmtpConnection]) -> None:
    """Signs in and gives the sender's address, but sends no mail."""
    with _session(opened):
        pass


def send(opened: ResolvedConnection[SmtpConnection], recipients: Sequence[str], message: bytes) -> None:
    """Sends the message to all the recipients, or to none if the server refuses one."""
    with _session(opened) as server:
        for recipient in recipients:
            _expect(server.rcpt(recipient), f"{opened.name} refused {recipient}, so the mail went to nobody")
        try:
            answer = server.data(message)
        except smtplib.SMTPResponseException as error:
            answer = (error.smtp_code, error.smtp_error)  # type: ignore[assignment]
        except OSError as error:
            cause = f"{opened.name} did not confirm the mail ({error}). It may have been sent."
            raise UnconfirmedRequest("unreachable", cause) from None
        _expect(answer, f"{opened.name} refused the mail")


@contextmanager
def _session(opened: ResolvedConnection[SmtpConnection]) -> Iterator[smtplib.SMTP]:
    settings = opened.settings
    sender = read_address(settings.sender).mailbox
    endpoint, own_name = f"{settings.host}:{settings.port}", sender.rpartition("@")[2]
    try:
        server = (
            smtplib.SMTP_SSL(settings.host, settings.port, own_name, timeout=TIMEOUT_SECONDS, context=tls_context())
            if settings.security == "tls"
            else smtplib.SMTP(settings.host, settings.port, own_name, TIMEOUT_SECONDS)
        )
        with closing(server):
            if settings.security == "starttls":
                server.starttls(context=tls_context())
            server.ehlo_or_helo_if_needed()
            if settings.user:
                server.login(settings.user, opened.secret)
            _expect(server.mail(sender), f"{opened.name} refused the sender {sender}")
            yield server
            with suppress(OSError):
                server.quit()
    except ssl.SSLCertVerificationError as error:
        raise StepError(
            "unavailable", f"The certificate of {endpoint} is not trusted: {error.verify_message}"
        ) from None
    except smtplib.SMTPNotSupportedError as error:
        raise StepError("unavailable", f"{endpoint} cannot be used safely: {error}") from None
    except smtplib.SMTPAuthenticationError as error:
        raise _refusal(error.smtp_code, error.smtp_error, f"{endpoint} refused the user name or password") from None
    except smtplib.SMTPResponseException as error:
        raise _refusal(error.smtp_code, error.smtp_error, f"{endpoint} turned Sayflow away") from None
    except UnicodeError:
        raise StepError("unavailable", "The host, user name or password has a letter that SMTP cannot carry.") from None
    except OSError as error:
        raise StepError("unreachable", f"{endpoint} cannot be reached: {error}.") from None


def _expect(answer: tuple[int, bytes], failure: str) -> None:
    if not 200 <= answer[0] < 300:
        raise _refusal(*answer, failure)


def _refusal(code: int, response: bytes | str, what: str) -> StepError:
    text = response.decode(errors="replace") if isinstance(response, bytes) else response
    return StepError("unreachable" if 400 <= code < 500 else "unavailable", f"{what}: {code} {text}")
