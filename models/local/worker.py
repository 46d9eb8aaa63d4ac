"""The engine's own process: one JSON request a line in, one JSON answer a line out.

It is run as a script and imports nothing of deepthink, so that it starts quickly.
"""

import json
import os
import sys
import threading
from pathlib import Path
from queue import SimpleQueue
from typing import Any

_SMALL_BYTES = 2_000_000_000  # a billion parameters of 16 bits
_FILES = ["*.json", "*.jinja", "*.safetensors", "tokenizer.model"]
_SAMPLING = {"temperature": 0.5, "top_k": 40, "min_p": 0.05}
_AGAINST_LOOPS = {"dry_multiplier": 0.8, "dry_base": 1.75, "dry_allowed_length": 4}


class Unavailable(Exception):
    """The name gives no model that can be run."""


class Worker:
    """Its methods are what may be requested."""

    def is_downloaded(self, source: str) -> bool:
        from huggingface_hub import try_to_load_from_cache

        return Path(source).is_absolute() or isinstance(try_to_load_from_cache(source, "config.json"), str)

    def describe(self, source: str) -> dict[str, Any]:
        """Fetches the configuration alone, so that a model that cannot serve costs no long download."""
        config = _fetch(source, ["config.json"]) / "config.json"
        if not config.is_file():
            raise Unavailable("the repository has no config.json; serve GGUF models with Ollama or llama.cpp")
        return json.loads(config.read_bytes())

    def load(self, source: str) -> bool:
        """Whether the model is a small one."""
        from mistralrs import Runner, Which

        folder = _fetch(source, _FILES)
        size = sum(file.stat().st_size for file in folder.glob("*.safetensors"))
        if not size:
            raise Unavailable("the repository has no .safetensors weights")
        self.small = size < _SMALL_BYTES
        self.runner: Any = Runner(
            Which.Plain(model_id=str(folder)),  # pyright: ignore[reportCallIssue]
            max_seqs=1,
            token_source="none",
            # Unquantised weights read a prompt faster, but take four bytes a parameter.
            in_situ_quant=None if self.small else "Q8_0",
            # A round's prompts begin as the last round's did. A large model's take gigabytes each to keep.
            prefix_cache_n=10 if self.small else 1,
        )
        return self.small

    def count(self, texts: list[str]) -> list[int]:
        return [len(self.runner.tokenize_text(text, False, None)) if text else 0 for text in texts]

    def complete(self, messages: list[dict[str, str]], schema: Any, max_tokens: int) -> dict[str, Any]:
        from mistralrs import ChatCompletionRequest

        options: dict[str, Any] = _SAMPLING | (_AGAINST_LOOPS if self.small else {})
        if schema:
            spacing = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
            options |= {"grammar_type": "json_schema", "grammar": json.dumps({**schema, "x-guidance": spacing})}
        response = self.runner.send_chat_completion_request(
            ChatCompletionRequest(
                messages=messages,
                model="default",
                max_tokens=max_tokens,
                enable_thinking=False,
                truncate_sequence=False,
                **options,
            )
        )
        [choice], usage = response.choices, response.usage
        return {
            "text": choice.message.content or "",
            "finish_reason": choice.finish_reason,
            "input_tokens": usage.prompt_tokens,
            "output_tokens": usage.completion_tokens,
        }


def _fetch(source: str, files: list[str]) -> Path:
    if Path(source).is_absolute():
        return Path(source)
    from huggingface_hub import errors, snapshot_download

    try:
        return Path(snapshot_download(source, allow_patterns=files, ignore_patterns=["*/*", "consolidated*"]))
    except (errors.HfHubHTTPError, errors.LocalEntryNotFoundError) as error:
        response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
        if response is not None and response.status_code in (401, 403, 404):
            raise Unavailable(
                "no such folder, and Hugging Face has no such model or does not give it out; "
                "check the name, and for a gated model accept its terms and set HF_TOKEN"
            ) from None
        raise ConnectionError("Hugging Face could not be reached, and the model is not yet downloaded") from None


def _listen(requests: SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        requests.put(line)
    os._exit(0)  # the parent is gone, however it ended


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)  # the engine logs to standard output
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    worker = Worker()
    while True:
        method, arguments = json.loads(requests.get())
        try:
            answer = {"value": getattr(worker, method)(**arguments)}
        except BaseException as error:  # a panic in the engine is no Exception
            answer = {"error": str(error) or type(error).__name__, "unavailable": isinstance(error, Unavailable)}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    _serve()
