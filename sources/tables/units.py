"""Units that a header or a title states."""

import re

from .values import CURRENCY, SCALE, UNIT, fold

_STATED = re.compile(rf"単位|\bunits? ?:|\b(?:in|of) (?:{SCALE}|{CURRENCY})(?!\w)", re.IGNORECASE)


def is_unit(text: str) -> bool:
    return len(text) < 40 and bool(UNIT.fullmatch(re.sub(r"^(単位|units?) ?:? ?(?=.)", "", fold(text).strip("()[]"))))


def is_scaled(text: str) -> bool:
    return bool(re.search(rf"{SCALE}|\b(k|m|bn)\b", fold(text)))


def unit_in_name(name: str) -> str:
    """From `金額（千円）`, `Weight [kg]`, `Sales / USD` or `cost_usd`."""
    parts = [part.strip() for part in re.split(r"[()（）\[\]【】]| / ", name)]
    units = [part for part in parts if is_unit(part) and part != name and part not in ("税込", "税抜")]
    ending = re.search(r"[ _]([a-zA-Z]{3})$", name)
    return units[-1] if units else ending[1] if ending and re.fullmatch(CURRENCY, ending[1].upper()) else ""


def states_unit(line: str) -> bool:
    return len(line) < 200 and bool(_STATED.search(fold(line)) or unit_in_name(line))


def names_units(name: str, texts: list[str], *, beside: bool) -> bool:
    """Whether a column gives each row's unit of money or, when it is `beside` the figures, of anything."""
    if re.fullmatch(r"currency( code)?|ccy|通貨(コード|単位)?|währung|devise", fold(name)):
        return True
    if not re.fullmatch(r"units?|uom|単位", fold(name)):
        return False
    units = [text for text in set(texts) if is_unit(text)]
    return bool(units) and (beside or all(re.search(f"{CURRENCY}|{SCALE}", unit) for unit in units))
