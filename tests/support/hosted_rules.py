"""What OpenAI's hosted API refuses, by its documentation. Each check raises Breach."""

import re

PARAMETERS = {
    "chat": {
        *("model", "messages", "response_format", "reasoning_effort", "stream", "stream_options", "store", "seed"),
        *("temperature", "top_p", "max_tokens", "max_completion_tokens", "n", "stop", "user", "verbosity"),
    },
    "responses": {"model", "input", "instructions", "text", "reasoning", "stream", "store", "max_output_tokens"},
}
KEYWORDS = {
    *("type", "properties", "required", "additionalProperties", "items", "enum", "const", "anyOf", "$ref", "$defs"),
    *("pattern", "format", "minItems", "maxItems", "minimum", "maximum", "title", "description"),
}
MAX_DEPTH = 10


class Breach(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Breach(message)


def check_request(request):
    body = request.body
    for name in body:
        require(name in PARAMETERS[request.api], f"Unknown parameter: '{name}'.")
    require(request.messages, "'messages' must not be empty.")
    require(body.get("stream") or "stream_options" not in body, "'stream_options' needs 'stream'.")
    if re.match(r"gpt-[56]|o[134]", request.model):
        for name in ("temperature", "top_p", "max_tokens", "stop"):
            require(name not in body, f"Unsupported parameter: '{name}' is not supported with this model.")
        levels = (None, "none", "low", "medium", "high", "xhigh")
        require(request.effort in levels, f"Unsupported value: 'reasoning_effort' does not support '{request.effort}'.")
    elif request.model.startswith("gpt-4"):
        require(request.effort is None, "Unsupported parameter: 'reasoning_effort' is not supported with this model.")
    if request.format:
        require(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", request.format.get("name", "")), "Invalid response_format name.")
        try:
            require(request.format.get("strict") is True, "'strict' must be true")
            require(request.schema.get("type") == "object", "the root must be an object")
            check_schema(request.schema)
        except Breach as breach:
            raise Breach(f"Invalid schema for response_format '{request.role}': {breach}.") from None


def check_schema(node, depth=0):
    for keyword in node:
        require(keyword in KEYWORDS, f"'{keyword}' is not permitted")
    require(node.keys() & {"type", "anyOf", "$ref"}, "a schema must have a 'type'")
    require("$ref" not in node or len(node) == 1, "$ref cannot have other keywords")
    if pattern := node.get("pattern"):
        require(pattern[0] + pattern[-1] == "^$" and "\\d" not in pattern, "a pattern must be anchored and use [0-9]")
    if node.get("type") == "object":
        depth += 1
        require(depth <= MAX_DEPTH, "objects are nested too deeply")
        require(node.get("additionalProperties") is False, "'additionalProperties' must be false")
        require(set(node.get("required", ())) == set(node.get("properties", ())), "every field must be required")
    if node.get("type") == "array":
        require("items" in node, "an array must have 'items'")
        check_schema(node["items"], depth)
    for child in (*node.get("properties", {}).values(), *node.get("$defs", {}).values(), *node.get("anyOf", ())):
        check_schema(child, depth)
