"""The question as the user typed it: its clean text, its slug and its language."""

import codecs
import re
import unicodedata

from .notices import UsageError
from .text import CODE_SPAN, storable

MAX_QUESTION_CHARS = 100_000
MAX_SLUG_CHARS = 40

_SOLO = r"--(?:solo|gpt-5\.5)(?!\S)"
# The flag goes with one space beside it, or with its line. In code it is part of what is asked about.
_CODE_OR_SOLO = re.compile(
    rf"(?P<code>{CODE_SPAN})|^(?:{_SOLO}[^\S\n]?)+\n?|[^\S\n]{_SOLO}|(?<=[。？！]){_SOLO}", re.DOTALL | re.MULTILINE
)

_NOT_PROSE = re.compile(rf"{CODE_SPAN}|https?://[!-~]+", re.DOTALL)
_QUOTED = re.compile(r'"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」|『[^『』\n]*』')
_ASKS = re.compile(r"(?:\?|か|ください|教えて|たい)[。.\s]*$")
# A particle after a noun, or a word of asking. A term that an English sentence borrows seldom has either.
_JAPANESE_GRAMMAR = re.compile(
    "(?<![ぁ-ゖ])(?:[はがをにのとでへや]|から|より)|どちら|どっち|ど[うのれ]|なぜ|べき|[でま]す|ください|教えて|って|[、。]"
)
_KANA = re.compile("[ぁ-ゖァ-ヺ]")
_JAPANESE = re.compile("[ぁ-ゖァ-ヺー々一-鿿]+")
_OTHER_WORD = re.compile(r"[^\W\d_ぁ-ゖァ-ヺー々一-鿿]+")
_CHINESE = re.compile("[我你您他她們這哪嗎呢吧麼嘛很]|是否|還是|如何|應該|可以|的[區差]|[會與對說為於從]")
_encode_japanese = codecs.getencoder("cp932")  # looked up on import, since that reads the disk

_ENGLISH = re.compile(
    "the|of|and|or|to|for|is|are|be|we|our|us|my|it|its|this|that|these|with|from|should|would|could|can|does|did|what"
    "|which|why|how|when|who|where|whether|than|not|have|has|you|your|if|about|between|better|best|use|mean|means"
    "|explain|compare|review|recommend|summari[sz]e|translate|evaluate|versus|at|by|into|worth|please"
)
# Frequent words of other languages in Latin letters that are no words of English.
_NOT_ENGLISH = re.compile(
    "el|la|los|las|que|para|por|una|un|es|del|y|debemos|usar|mejor|ou|le|les|des|une|est|et|pour|nous|faut|il|de|du|en"
    "|oder|und|der|das|ist|wir|ich|soll|sollten|nicht|ein|eine|wie|mit|di|che|per|meglio|uma|um|devemos|melhor|het|een"
    "|wat|voor|van|moeten|beter|niet|eller|och|og|att|vi|ska|czy|jest|lub|yang|atau|apakah|untuk|dan|veya|vai|ja|ang"
)


def read_question(text: str) -> tuple[str, bool]:
    """The question, and whether a word in it asked for solo mode."""
    if len(text) > MAX_QUESTION_CHARS:
        raise UsageError(
            f"The question has {len(text):,} characters and the limit is {MAX_QUESTION_CHARS:,}: "
            "put long material in a file and name it with --docs."
        )
    typed = re.sub(r"\r\n?", "\n", storable(text)).lstrip("\ufeff")
    question = _CODE_OR_SOLO.sub(lambda found: found["code"] or "", typed)
    if all(unicodedata.category(character)[0] in "CZ" for character in question):
        raise UsageError("The question is empty: say what you want settled.")
    return question.strip(), question != typed


def slug(question: str) -> str:
    return re.sub("[^a-zA-Z0-9]+", "-", question).strip("-")[:MAX_SLUG_CHARS].rstrip("-") or "deepthink"


def language_code(setting: str) -> str:
    """The language alone, except for Chinese, where the rest of the tag chooses the script."""
    language, *rest = re.split("[-_]", setting.strip().split(".")[0])
    language = {"jp": "ja", "jpn": "ja", "eng": "en"}.get(language.lower(), language.lower())
    return "-".join([language, *rest]) if language == "zh" else language


def language_of(question: str) -> str:
    """One of "ja", "en" and "und". The user's own sentence counts, not what they quote or paste beside it."""
    whole = unicodedata.normalize("NFKC", question)
    prose = _NOT_PROSE.sub(" ", whole)
    own = _QUOTED.sub(" ", prose)
    lines = [line.strip() for line in own.splitlines() if line.strip()] or [""]
    asking = next((line for line in (lines[0], lines[-1]) if _ASKS.search(line[-20:])), lines[0])
    return _by_grammar(asking) or _by_grammar(own) or _by_grammar(prose) or _by_script(prose)


def _by_grammar(text: str) -> str | None:
    """Particles and function words tell the language of a sentence, whatever names and terms stand in it."""
    words = _OTHER_WORD.findall(text)
    english = sum(bool(_ENGLISH.fullmatch(word.lower())) for word in words)
    other = sum(_is_foreign(word.lower()) for n, word in enumerate(words) if n == 0 or not word[0].isupper())
    japanese = len(_JAPANESE_GRAMMAR.findall(text))
    opens_in_english = bool(words and text.lstrip().startswith(words[0]) and _ENGLISH.fullmatch(words[0].lower()))
    if japanese and japanese >= max(english + opens_in_english, other):
        return "ja"
    if english > other and (opens_in_english or english > 1 or not _JAPANESE.search(text)):
        return "en"
    return "und" if other > max(english, 1) else None


def _is_foreign(word: str) -> bool:
    return bool(_NOT_ENGLISH.fullmatch(word)) or not word.isascii()


def _by_script(text: str) -> str:
    words = _OTHER_WORD.findall(text.lower())
    if japanese := "".join(_JAPANESE.findall(text)):
        fits = b"?" not in _encode_japanese(japanese, "replace")[0] and not _CHINESE.search(japanese)
        return "ja" if _KANA.search(japanese) or fits else "und"
    foreign = any(map(_is_foreign, words))
    return "und" if foreign or len(set(words)) > 8 else "en"  # a few bare keywords are taken for English
