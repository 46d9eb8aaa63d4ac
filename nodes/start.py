"""Step 0: check the question and the settings, and open the run's folder."""

import asyncio
import base64
import uuid
from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING

from pydantic import BaseModel

from ..domain.citations import without_citations
from ..domain.notices import UsageError
from ..domain.position import conclusion_of
from ..domain.progress import latest_position, outcome
from ..domain.question import language_code, language_of, read_question, slug
from ..domain.rubric_text import parse_rubric
from ..domain.settings import Settings
from ..domain.state import FORMAT_VERSION, Earlier, RunInfo, RunState
from ..domain.updates import Update, opening
from ..models import check_models
from ..sources.local import check_paths
from ..sources.reading.given import file_text
from ..sources.retrievers import named_retrievers
from ..sources.web import check_search
from ..storage.environment import folders, variables
from ..storage.runs import unwritable
from ..storage.vault import source_key
from .runtime.host import Host
from .runtime.session import index_files, read_attachments, session_for

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore


async def start(
    asked: str,
    context: BaseModel | None,
    host: Host,
    store: "BaseStore | None" = None,
    attachments: Mapping[str, bytes] = {},
    follows: RunState | None = None,
) -> Update:
    """Everything that can be refused is refused before a folder is made or a model is paid."""
    question, solo_word = read_question(asked)
    settings = await asyncio.to_thread(_checked_settings, context, host, solo_word)
    earlier_vault = (await session_for(host, follows["run"], settings, store)).vault if follows else None
    if follows and earlier_vault:
        attachments = {**await read_attachments(follows["run"], earlier_vault), **attachments}
    indexed = await asyncio.to_thread(index_files, settings, attachments)

    now = datetime.now()
    info: RunInfo = {
        "format": FORMAT_VERSION,
        "uid": uuid.uuid4().hex,
        "id": f"{now:%Y%m%d-%H%M%S}-{slug(question)}",
        "question": question,
        "language": language_code(settings.language) if settings.language else language_of(question),
        "today": now.date().isoformat(),
        "attempt": 0,
        "attachments": [{"name": name, "key": f"attachments/{number}"} for number, name in enumerate(attachments)],
        "earlier": _as_earlier(follows) if follows else None,
        "own_models": {role: settings.model_for(role) for role in host.models},
        "retrievers": [retriever.get_name() for retriever in host.retrievers],
    }
    try:
        session = await session_for(host, info, settings, store)
        for each in info["attachments"]:
            await session.vault.put(each["key"], base64.b64encode(attachments[each["name"]]).decode())
        if follows and earlier_vault:
            for key in {source_key(passage["digest"]) for passage in follows["passages"].values()}:
                if text := await earlier_vault.get(key):
                    await session.vault.put(key, text)
    except OSError as error:
        raise unwritable(error) from None
    session.with_secrets(settings)
    session.indexed = indexed
    inventory = indexed[1]
    opened = opening({**info, "id": session.folder.name}, settings) | {"settings": host.policy.stored(settings)}
    return opened | {"local_files": inventory.files, "skipped": inventory.skipped}


def _checked_settings(context: BaseModel | None, host: Host, solo_word: bool) -> Settings:
    settings = host.policy.at_start(context)
    root, _ = folders(settings)
    if not root.is_dir():
        raise UsageError(f"The project root {root} is not a folder.")
    if settings.no_web and (settings.url or settings.databases):
        raise UsageError("no_web (--no-web) sends nothing to the web, so it cannot be used with url or databases.")
    check_paths(settings.docs)
    rubric_text = settings.rubric_text or (file_text(settings.rubric) if settings.rubric else None)
    if rubric_text is not None:
        parse_rubric(rubric_text)
    keys = variables(root)
    check_models(settings, keys, host.models)
    if not settings.no_web:
        check_search(settings, keys)
        named_retrievers(settings.databases)
    return settings.model_copy(update={"solo": settings.solo or solo_word, "rubric": None, "rubric_text": rubric_text})


def _as_earlier(state: RunState) -> Earlier:
    position = latest_position(state)
    return {
        "run_id": state["run"]["id"],
        "question": state["run"]["question"],
        "conclusion": without_citations(conclusion_of(position)) if position else "",
        "outcome": outcome(state),
        "passages": list(state["passages"].values()),
    }
