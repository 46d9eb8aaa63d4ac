"""The figures of the evidence, kept sorted so that a rounded one is found as fast as an exact one."""

import re
from bisect import bisect_left, insort
from collections.abc import Iterable

from .figures import Figure, Kind, Reading, find_figures, read_figure, stated_scales
from .rounding import span_of

_PERCENT_SIGN_ALONE = re.compile(r"%(?<!\d%)(?<!\d %)")
_PERCENT_HEADERS = ("percentage", "(percent", "_percent", "pct", "率", "割合", "構成比")
_SHARES = {
    "half": 50, "半分": 50, "半数": 50, "半減": 50, "a third": 100 / 3, "one-third": 100 / 3, "one third": 100 / 3,
    "two-thirds": 200 / 3, "two thirds": 200 / 3, "a quarter": 25, "one-quarter": 25, "three-quarters": 75,
    "three quarters": 75, "a fifth": 20, "one in five": 20, "one in four": 25, "one in ten": 10,
}  # fmt: skip


class KnownFigures:
    def __init__(self, texts: Iterable[str]) -> None:
        found: dict[Kind, set[float]] = {"amount": set(), "percent": set(), "year": set(), "version": set()}
        self._versions: set[str] = set()
        for text in texts:
            readings = {reading for figure in find_figures(text) for reading in self._readings(figure, text)}
            plain = [value for kind, value, _ in readings if kind != "percent"]
            for kind, value, _ in readings:
                found[kind].add(value)
            for scale in stated_scales(text) if plain else ():
                found["amount"].update(value * scale for value in plain)
            lower = text.lower()
            if _PERCENT_SIGN_ALONE.search(text) or any(header in lower for header in _PERCENT_HEADERS):
                found["percent"].update(plain)
            found["percent"].update(share for words, share in _SHARES.items() if words in lower)
        found["percent"].update(value * 100 for value in found["amount"] if value < 1)
        self._sorted = {kind: sorted(values) for kind, values in found.items()}

    def add(self, reading: Reading, scales: Iterable[float]) -> None:
        kind, value, _ = reading
        if kind == "percent" or value < 1:
            insort(self._sorted["percent"], value if kind == "percent" else value * 100)
        for scale in (1, *scales) if kind != "percent" else ():
            insort(self._sorted["amount"], value * scale)

    def has_as_factor(self, figure: Figure) -> bool:
        """1.15, 0.85 and 0.15 for a known 15%."""
        kind, value, step = figure.readings[0]
        is_known = any(self._between("percent", n - 1e-9, n + 1e-9) for n in (abs(value - 1) * 100, value * 100))
        return kind == "amount" and step < 1 and value < 2 and is_known

    def has(self, figure: Figure, prose: str, scales: Iterable[float] = ()) -> bool:
        """`scales` are the units that the prose states for a table of its own."""
        return any(self._has(reading, figure, prose, scales) for reading in figure.readings)

    def _has(self, reading: Reading, figure: Figure, prose: str, scales: Iterable[float]) -> bool:
        kind, value, _ = reading
        if kind == "version":
            listed = (read_figure(part)[0] for part in figure.text.split(",") if "," in figure.text and part)
            parts = [each.value <= 10 or self._between("amount", each.value, each.value) for each in listed]
            return _version(figure.text) in self._versions or bool(parts and all(parts))
        low, high = span_of(reading, figure, prose)
        if kind == "percent":
            return self._between("percent", low, high)
        if prose.startswith(("s", "'s", "年代"), figure.end) and value % 10 == 0 and 1000 <= value < 2200:
            return self._between("year", value, value + 9) or self._between("amount", value, value)
        if kind == "year":
            low = high = value
        return (
            any(self._between("amount", low * scale, high * scale) for scale in (1, *scales))
            or self._between("year", value, value)
            or self._between("percent", value, value)
            or (value < 1 and self._between("percent", low * 100, high * 100))
        )

    def _between(self, kind: Kind, low: float, high: float) -> bool:
        values = self._sorted[kind]
        at = bisect_left(values, low)
        return at < len(values) and values[at] <= high

    def _readings(self, figure: Figure, text: str) -> list[Reading]:
        """Besides its own, those of its pieces where it may be several numbers run together, as in a CSV row."""
        readings, written = list(figure.readings), figure.text
        if written.isdecimal() or not written[0].isdecimal():
            return readings
        pieces = []
        is_version = readings[0].kind == "version"
        after = text[figure.end : figure.end + 2].rstrip()
        in_row = text[figure.start - 1 : figure.start] == "," or (len(after) == 2 and after[0] == ",")
        if " " in written or ("," in written and (is_version or in_row or readings[0].step < 1)):
            pieces = re.findall(r"\d+(?:\.\d+)*%?" if "," in written else r"\d[\d.]*%?", written)
        elif is_version:
            parts = _version(written).split(".")
            self._versions.update(".".join(parts[:n]) for n in range(3, len(parts) + 1))
            pieces = [".".join(parts[:2]), *(part for part in parts if len(part) == 4)]
        if written[-1].isalpha() and (mantissa := re.match(r"\d[\d,.]*(?<=\d)(?= ?[千百]万?$|[kKMB]$)", written)):
            pieces.append(mantissa[0])  # a table in the prose may state the unit once
        return readings + [reading for piece in pieces if piece for reading in read_figure(piece.rstrip("."))]


def _version(written: str) -> str:
    return re.sub(r"[^\d.,].*", "", written)
