"""On a server the operator's settings come first, and a caller may only choose within them."""

from collections.abc import Sequence
from copy import copy
from fnmatch import fnmatchcase
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from ..domain.notices import Notice, notice
from ..domain.settings import DEFAULT_TOKEN_BUDGET, REPLACEABLE, Settings
from ..models.prices import price
from ..models.targets import resolve
from ..nodes.runtime.host import Policy
from ..sources.web.guard import host_and_port
from ..storage.environment import SERVER_PREFIX, checked_settings, load_settings, split_list, variables

_MODELS = tuple(name for name in Settings.model_fields if name.endswith("model"))  # `model` comes first
_FREE = ("effort", "solo", "lenses", "language", "rubric_text", "unattended")
_NARROWING = ("max_cost", "max_tokens", "no_local", "no_web", "url", "allow_domains", "deny_domains")
CALLER_SETTINGS = (*_MODELS, *_FREE, *_NARROWING)
MAX_DOMAINS = 100  # that a caller may add to each list


class OperatorFirst(Policy):
    """Reads the environment once, when the server starts."""

    def __init__(self, *, shows_paths: bool) -> None:
        self.shows_paths = shows_paths
        found = load_settings()
        self._keys = variables(found.root)
        self._listed_models = split_list(self._keys.get(f"{SERVER_PREFIX}MODELS", ""))
        # The folder that a server happens to run in is nobody's project.
        names_project = "DEEPTHINK_ROOT" in self._keys or "DEEPTHINK_NO_LOCAL" in self._keys
        self._operator = found if names_project else found.model_copy(update={"no_local": True})
        self._own_models = [name for field in _MODELS if (name := getattr(found, field))]
        self.context_schema = _form(self._operator)
        price(resolve(found.model, found, self._keys), 1, 1)  # loads the price list, which no event loop may wait for

    def at_start(self, context: BaseModel | None) -> Settings:
        return self._granted(_given(context))

    def later(self, stored: dict[str, Any], context: BaseModel | None) -> Settings:
        """The state is trusted no more than the caller: another instance, or an edit, may have written it."""
        kept = {name: stored[name] for name in CALLER_SETTINGS if name in stored}
        return self._granted(kept | {name: value for name, value in _given(context).items() if name in REPLACEABLE})

    def stored(self, settings: Settings) -> dict[str, Any]:
        return settings.model_dump(mode="json", include=set(CALLER_SETTINGS))

    def overruled(self, context: BaseModel | None) -> list[Notice]:
        asked, granted = _given(context), self.at_start(context)
        return [
            notice("run.setting_overruled", setting=name)
            for name, value in asked.items()
            if value and value != getattr(self._operator, name) and not _honoured(name, value, getattr(granted, name))
        ]

    def _granted(self, wishes: dict[str, Any]) -> Settings:
        operator = self._operator
        asked = checked_settings(operator.model_dump(include=set(CALLER_SETTINGS)) | wishes)
        no_web = operator.no_web or asked.no_web
        most_tokens = operator.max_tokens or DEFAULT_TOKEN_BUDGET
        narrowed = {
            "max_cost": min(asked.max_cost, operator.max_cost),
            "max_tokens": min(asked.max_tokens, most_tokens) if asked.max_tokens else operator.max_tokens,
            "no_local": operator.no_local or asked.no_local,
            "no_web": no_web,
            "url": [] if no_web else asked.url,
            "databases": [] if no_web else operator.databases,
            "allow_domains": _common_domains(asked.allow_domains, operator.allow_domains),
            "deny_domains": list(dict.fromkeys([*operator.deny_domains, *asked.deny_domains])),
        }
        granted = operator.model_copy(update={name: getattr(asked, name) for name in _FREE} | narrowed)
        for field in _MODELS:
            if (name := getattr(asked, field)) and name != getattr(operator, field):
                changed = granted.model_copy(update={field: name})
                granted = changed if self._may_use(name, changed) else granted
        return granted

    def _may_use(self, name: str, changed: Settings) -> bool:
        operator, keys = self._operator, self._keys
        # The base URL and its key follow `model`, so a new `model` must not take them to another provider.
        if any(resolve(each, changed, keys) != resolve(each, operator, keys) for each in (name, *self._own_models)):
            return False
        if name in self._own_models:
            return True
        if self._listed_models:
            return any(fnmatchcase(name, pattern) for pattern in self._listed_models)
        target, usual = resolve(name, operator, keys), resolve(operator.model, operator, keys)
        # Without a price the cost budget would not hold. A local model's is zero.
        return (target.provider, target.url) == (usual.provider, usual.url) and bool(price(target, 1_000, 1_000))


def _form(operator: Settings) -> type[BaseModel]:
    """What Studio shows: the caller's settings, filled in with the operator's values."""
    fields: dict[str, Any] = {}
    for name in CALLER_SETTINGS:
        field = copy(Settings.model_fields[name])
        field.default = getattr(operator, name)
        limit = Field(max_length=len(field.default) + MAX_DOMAINS) if name.endswith("_domains") else Field()
        fields[name] = (Annotated[field.annotation, limit], field)
    config = ConfigDict(extra="ignore", str_strip_whitespace=True, hide_input_in_errors=True)
    return create_model("CallerSettings", __config__=config, **fields)


def _given(context: BaseModel | None) -> dict[str, Any]:
    return context.model_dump(exclude_unset=True) if context else {}


def _honoured(name: str, asked: Any, granted: Any) -> bool:
    return set(asked) <= set(granted) if name in ("allow_domains", "deny_domains") else asked == granted


def _common_domains(asked: list[str], allowed: list[str]) -> list[str]:
    """An empty list allows every domain, so where the two share nothing the operator's stands."""
    if not allowed:
        return asked
    common = [*(each for each in asked if _within(each, allowed)), *(each for each in allowed if _within(each, asked))]
    return list(dict.fromkeys(common)) or allowed


def _within(entry: str, domains: Sequence[str]) -> bool:
    return any(f".{host_and_port(entry)[0]}".endswith(f".{host_and_port(domain)[0]}") for domain in domains)
