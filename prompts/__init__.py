"""One template a role, each with a `system` and a `user` block, and a strict loader."""

import re
from importlib.resources import files

from jinja2 import DictLoader, Environment, StrictUndefined

from ..domain.evidence import describe_location
from .passages import by_source, whereabouts

_SOURCES = {
    file.name.removesuffix(".jinja"): file.read_text(encoding="utf-8")
    for file in files(__name__).iterdir()
    if file.name.endswith(".jinja")
}
_TAGS = sorted({tag for source in _SOURCES.values() for tag in re.findall(r"</([a-z_]+)>", source)})
_OUR_TAG = re.compile(rf"[<＜](?=\s{{0,8}}/?\s{{0,8}}(?:{'|'.join(_TAGS)})(?![\w-]))", re.IGNORECASE)


def _as_data(value: object) -> str:
    """No text that is put into a template can open or close one of the template's own tags."""
    return _OUR_TAG.sub("&lt;", str(value))


ENVIRONMENT = Environment(
    loader=DictLoader(_SOURCES),
    undefined=StrictUndefined,
    finalize=_as_data,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
ENVIRONMENT.filters["place"] = describe_location
ENVIRONMENT.filters["attribute"] = lambda text: re.sub(r'["<>\s]+', " ", text)[:300]
ENVIRONMENT.filters |= {"by_source": by_source, "whereabouts": whereabouts}


def render(role: str, **values: object) -> tuple[str, str]:
    """The system and the user message."""
    template = ENVIRONMENT.get_template(role)
    system, user = ("".join(template.blocks[name](template.new_context(values))) for name in ("system", "user"))
    return system.strip(), user.strip()
