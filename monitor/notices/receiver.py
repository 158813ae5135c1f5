"""One Apprise URL. It is a secret, so nothing that Apprise says about it is passed on."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from monitor.errors import BadInput, Failure
from monitor.notices.wording import Notice
from monitor.settings.notify import ReceiverSettings

_PRODUCT = "bearing-monitor"
_READ_TIMEOUT_S = 20.0  # a receiver that is only slow would get the notice again
# Apprise escapes text for other services. These would still make links and mentions of it, in the title at least.
_MARKUP_SERVICES = ("Discord", "Guilded", "Mattermost", "Power Automate", "Rocket.Chat")
_MARKUP_OPENERS = re.compile(r"[@<\]]")
_ZERO_WIDTH_SPACE = "\u200b"


class PartlySent(Failure):
    """Some of a mail's addresses have it, and must not get it again and again."""


class Receiver:
    def __init__(self, number: int, settings: ReceiverSettings) -> None:
        import apprise

        for library in ("apprise", "urllib3"):  # both log URLs
            logging.getLogger(library).propagate = False
        logging.getLogger("apprise").setLevel(logging.DEBUG)  # for `_failure` to read
        self.settings = settings
        try:
            url = settings.url()
        except BadInput as error:
            raise BadInput(f"notify {number}: {error}") from None
        plain: dict[str, Any] = {"app_url": "", "image_url_mask": "", "image_url_logo": "", "image_path_mask": ""}
        # With a timeout of its own, Apprise sends on a thread that would keep the daemon from stopping.
        asset = apprise.AppriseAsset(app_id=_PRODUCT, app_desc=_PRODUCT, async_mode=False, service_timeout=0, **plain)
        service = None if re.search(r"[\s,]\w+://", url) else apprise.Apprise.instantiate(url, asset)
        if service is None or not service.enabled:
            raise BadInput(
                f"notify {number}: its secret is not one Apprise URL that can be used here. It should look like "
                "mailtos://user:password@example.com, or jsons://host/path for a webhook."
            )
        if "rto=" not in url:
            service.socket_read_timeout = _READ_TIMEOUT_S
        self.title = f"notify {number} ({service.service_name})"
        self.most_letters = service.body_maxlen
        self.takes_files = service.attachment_support
        self._reads_markup = str(service.service_name).startswith(_MARKUP_SERVICES)
        self._apprise = apprise.Apprise(service)

    def send(self, notice: Notice, attachment: Path | None = None) -> None:
        """Raises Failure unless the service has taken it."""
        result = self._apprise.notify(
            "\n".join(map(self._as_text, notice.body.split("\n"))),
            self._as_text(notice.title),
            notice.tone,
            body_format="text",
            attach=str(attachment.absolute()) if attachment and self.takes_files else None,
            log_level=logging.DEBUG,
        )
        if not result:
            raise _failure([entry.message for entry in result.logs()])

    def _as_text(self, line: str) -> str:
        line = "".join(letter if letter.isprintable() else " " for letter in line)
        return _MARKUP_OPENERS.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", line) if self._reads_markup else line


def receivers_of(settings: Sequence[ReceiverSettings]) -> list[Receiver]:
    return [Receiver(number, own) for number, own in enumerate(settings, 1)]


def _failure(logged: Sequence[str]) -> Failure:
    said = "\n".join(logged)
    if "Sent Email to" in said and "Sending email to" in said:
        return PartlySent("The mail server refused some of the addresses in its URL. The others have the notice.")
    if status := re.search(r"error=([45]\d\d)\b", said):
        return Failure(f"The service answered with HTTP status {status[1]}. Check its URL.")
    if refusal := re.search(r"Socket Exception: \(([45]\d\d),", said):
        return Failure(f"The mail server refused with code {refusal[1]}. Check the login and the sender in its URL.")
    if "Socket Exception" in said and "extension not supported" in said:
        return Failure("The mail server offers no TLS or no login. For such a relay, use mailto:// without a user.")
    if "connection error" in said.lower():
        return Failure("The service cannot be reached. Check the host and the port in its URL, and the network.")
    return Failure("The service did not take the notice. Check its URL.")
