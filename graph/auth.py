"""A key for each user, and each user's threads to themselves."""

import hashlib
from collections.abc import Mapping
from typing import Any

from langgraph_sdk import Auth

from ..domain.notices import UsageError
from ..storage.environment import SERVER_PREFIX, split_list, variables

KEYS_VARIABLE = f"{SERVER_PREFIX}KEYS"
SHORTEST_KEY = 16


def key_auth() -> Auth:
    users = _users_by_digest(variables().get(KEYS_VARIABLE, ""))
    auth = Auth()

    @auth.authenticate
    async def authenticate(headers: Mapping[Any, Any]) -> Auth.types.MinimalUserDict:
        scheme, _, bearer = _header(headers, "authorization").partition(" ")
        key = bearer if scheme.lower() == "bearer" else _header(headers, "x-api-key")
        if (user := users.get(_digest(key))) is None:
            raise Auth.exceptions.HTTPException(401, "Send your key as `Authorization: Bearer KEY` or `X-Api-Key`.")
        return {"identity": user}

    @auth.on
    async def authorize(ctx: Auth.types.AuthContext, value: Any) -> Auth.types.HandlerResult:
        """Everything else is refused: crons, changes to assistants, and the store, which holds every run's sources."""
        if ctx.resource != "threads":
            return ctx.resource == "assistants" and ctx.action in ("read", "search")
        owner = {"owner": ctx.user.identity}
        if ctx.action in ("create", "create_run", "update"):
            if value.get("metadata") is None:
                value["metadata"] = {}
            value["metadata"].update(owner)  # in place: the server holds on to this dict
        return owner

    return auth


def _users_by_digest(listing: str) -> dict[bytes, str]:
    """Looking up a digest takes no longer for a key that is nearly right."""
    users: dict[bytes, str] = {}
    for number, entry in enumerate(split_list(listing), 1):
        name, _, key = (part.strip() for part in entry.partition(":"))
        if not name or len(key) < SHORTEST_KEY or not key.isascii():
            raise UsageError(
                f"{KEYS_VARIABLE}: entry {number} must be NAME:KEY, with a key of {SHORTEST_KEY}+ ASCII characters."
            )
        if users.setdefault(_digest(key), name) != name:
            raise UsageError(f"{KEYS_VARIABLE}: entry {number} has another user's key; give each their own.")
    if not users:
        raise UsageError(f"This configuration needs keys: set {KEYS_VARIABLE} to NAME:KEY,NAME:KEY.")
    return users


def _header(headers: Mapping[Any, Any], name: str) -> str:
    """LangGraph's server hands over bytes, and aegra text."""
    return headers.get(name) or headers.get(name.encode(), b"").decode("latin-1")


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.strip().encode()).digest()
