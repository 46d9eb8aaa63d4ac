"""Web addresses: found in text, parsed, and reduced to one form for each page."""

import re

from yarl import URL

from ...domain.notices import notice
from ..document import Unreadable

MAX_URL_LENGTH = 4000

_TRACKING = re.compile(
    r"(?:utm_\w+|fbclid|gclid|dclid|gbraid|wbraid|msclkid|yclid|igshid|srsltid|mc_[ce]id|_ga|_gl|_hs(?:enc|mi))(?:=|$)"
)
_WRITTEN = re.compile(
    r"https?://[^\s<>\"`\\|\u2018-\u201f…\u3000-\u3004\u3008-\u303f\uff00-\uff65を]{1,4000}", re.IGNORECASE
)
_NEXT_ADDRESS = re.compile(r"(?<=[,;\]])(?=\(?https?://)", re.IGNORECASE)
# Japanese prose follows an address with no space. After one of /=#_-( it is part of the address instead.
_PROSE = re.compile(r"(?<=[!-~])(?<![/=#_(+:-])[\u3040-\u9fff\uac00-\ud7af]|(?<=/)[のとはがにでもやへ]|(?<=/)から")
_OPENERS = {")": "(", "]": "[", "}": "{"}


class Forbidden(Unreadable):
    """An address that may not be requested, nor stand as a source."""


def parse(address: str, base: URL | None = None) -> URL:
    """An http or https address as it will be requested: with no fragment and no credentials."""
    try:
        url = base.join(URL(address.strip())) if base else URL(address.strip())
        if url.scheme in ("http", "https") and url.host and len(address) <= MAX_URL_LENGTH:
            return url.with_user(None).with_fragment(None)
    except ValueError:
        pass
    raise Forbidden(notice("web.not_http"))


def canonical(url: URL) -> URL:
    """The same for every way of linking to one page."""
    query = "&".join(pair for pair in url.raw_query_string.split("&") if pair and not _TRACKING.match(pair))
    return URL(f"{url.origin()}{url.raw_path}{'?' if query else ''}{query}", encoded=True)


def urls_in(text: str) -> list[str]:
    """The addresses written in prose, each once."""
    found = []
    for part in _NEXT_ADDRESS.split(text):
        position = 0
        while match := _WRITTEN.search(part, position):
            address = _without_prose(match[0])
            position = match.start() + len(address)
            if address.partition("://")[2]:
                found.append(address)
    return list(dict.fromkeys(found))


def _without_prose(written: str) -> str:
    written = _before_stray_bracket(written).partition("について")[0]
    for prose in _PROSE.finditer(written):
        # In a title such as /wiki/第2次世界大戦, Japanese goes on after a digit.
        if written[: prose.start()].rpartition("/")[2].isascii():
            written = written[: prose.start()]
            break
    return written.rstrip(".,;:!?'*(")


def _before_stray_bracket(written: str) -> str:
    depth = dict.fromkeys(_OPENERS.values(), 0)
    for index, character in enumerate(written):
        if character in depth:
            depth[character] += 1
        elif opener := _OPENERS.get(character):
            if not depth[opener]:
                return written[:index]
            depth[opener] -= 1
    return written
