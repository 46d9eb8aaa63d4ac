"""Quotations and URLs in prose, and the forms in which they are compared with the evidence."""

import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote

_UNSPACED = "぀-ヿ々㐀-鿿฀-๿"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|(?!・)[{_UNSPACED}]")
_QUOTED = re.compile(
    r'(?<![A-Za-z\d])"(?=\S)([^"]+)"|“([^“”]+)”|„([^„“”]+)[“”]|«([^«»]+)»|「((?:[^「」]|「[^「」]*」)+)」'
    r"|(?<!\w)['‘](?=[^\W\d])((?:[^'‘’\n]|(?<=\w)['’](?=\w))+)['’](?!\w)|^> ?(?![\"“「])(.+)",
    re.MULTILINE,
)
_OMISSION = re.compile(r"\.\s?\.\s?\.|[…‥]|・・・|\[[^\[\]]{0,40}\]|[(（]中?略[)）]")
_SAID_BEFORE = re.compile(r"\b(?:sa(?:ys?|id)|stat(?:es?|ed)|writes?|wrote|reads|warn(?:s|ed)|quote)(?: that)?[:,]? $")
_SAID_AFTER = re.compile(
    r"\s*と(?:[はも]|の)?(?:述べ|記|書|明記|明言|ある|あり|説明|発表|発言|語|規定|定め|報告|回答|され)"
)
_NAMED_AFTER = re.compile(r"\s*(?:とい[うっ]|か[をどは]|の(?:場合|観点|どちら))")
_MIN_WORDS, _MIN_WORDS_SAID = 5, 3
_MIN_CHARACTERS, _MIN_CHARACTERS_SAID = 20, 6

_PATH = r"[^\s<>\"`|\\\[\]{}、。，「」『』（）【】]*"
URL = re.compile(rf"(?:https?://|(?<![\w.])www\.)(?=\w){_PATH}", re.IGNORECASE)
_ADDRESS = re.compile(rf"(?<![a-zA-Z0-9.-])(?:[a-zA-Z0-9-]++\.)*+[a-zA-Z0-9-]++(?:(?<=\w)[:/?]{_PATH})?")


def find_quotations(prose: str) -> Iterator[tuple[int, int]]:
    """The span inside the marks. A term in scare quotes, a title, or 「」 for emphasis is no quotation."""
    for match in _QUOTED.finditer(prose):
        start, end = match.span(match.lastindex or 0)
        words = _WORD.findall(prose[start:end])
        said = _SAID_BEFORE.search(prose, max(match.start() - 20, 0), match.start())
        said = said or _SAID_AFTER.match(prose, match.end())
        if re.search(f"[{_UNSPACED}]", prose[start:end]):
            long = len(words) >= _MIN_CHARACTERS and not _NAMED_AFTER.match(prose, match.end())
            if long or (said and len(words) >= _MIN_CHARACTERS_SAID):
                yield start, end
        elif len(words) >= _MIN_WORDS_SAID if said else len(words) >= _MIN_WORDS and not _is_title(words):
            yield start, end


def _is_title(words: list[str]) -> bool:
    long = [word for word in words if len(word) > 4 and word.isalpha()]
    return len(long) > 1 and all(word.istitle() for word in long)


def comparable(text: str) -> str:
    """Its words alone, so that case, spacing, punctuation and markup make no difference."""
    return f" {' '.join(_WORD.findall(unicodedata.normalize('NFKC', text).casefold().replace(chr(0xAD), '')))} "


def quoted_pieces(quotation: str) -> list[str]:
    """What stands between ellipses and [insertions]."""
    quotation = re.sub(r"\[(\w)\](?=\w)", r"\1", quotation)  # "[T]he"
    return [piece for piece in map(comparable, _OMISSION.split(quotation)) if piece.strip()]


def holds_in_order(text: str, pieces: list[str]) -> bool:
    at = 0
    for piece in pieces:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece) - 1
    return True


def trim_url(url: str) -> str:
    """Without the punctuation of the sentence around it."""
    url = url.rstrip(".,;:!?'*_’”")
    closing = len(url) - len(url.rstrip(")"))
    unmatched = min(closing, max(url.count(")") - url.count("("), 0))
    return url[: len(url) - unmatched].rstrip(".,;")


def url_keys(url: str) -> set[str]:
    """Japanese runs on after a URL with no space, so it may end where hiragana begins."""
    ends = [match.start() for match in re.finditer("(?<![ぁ-ゖ])[ぁ-ゖ]", url[:300])]
    return {_url_key(url[:end]) for end in (*ends[:5], len(url))}


def known_urls(text: str) -> Iterator[str]:
    """Each address, with or without a scheme, and the site and query-less page that it implies."""
    for word in text.split():
        if "." in word[1:-1] or "//" in word:
            for part in re.split(r"https?://", word):
                for address in _ADDRESS.findall(part):
                    for key in url_keys(address):
                        yield from (key, key.partition("/")[0], key.partition("?")[0].rstrip("/"))


def _url_key(url: str) -> str:
    address = re.sub(r"^(?:https?://)?(?:www\.)?", "", trim_url(url), flags=re.IGNORECASE).partition("#")[0]
    host, slash, path = address.partition("/")
    return (host.lower() + slash + unquote(path)).rstrip("/")
