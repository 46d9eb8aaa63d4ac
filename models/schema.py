"""A reply's schema as it is sent: the hosted API's strict subset, without titles or descriptions."""

import json
from functools import cache
from typing import Any

from pydantic import BaseModel

_KEPT = ("type", "enum", "pattern", "minItems", "maxItems", "minimum", "maximum")


@cache
def strict_schema(reply: type[BaseModel]) -> dict[str, Any]:
    whole = reply.model_json_schema()

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:  # inlined, since not every server follows references
            return strict(whole["$defs"][node["$ref"].rpartition("/")[2]])
        if "anyOf" in node:
            return {"anyOf": [strict(option) for option in node["anyOf"]]}
        kept = {key: node[key] for key in _KEPT if key in node}
        if "const" in node:
            kept["enum"] = [node["const"]]
        if "items" in node:
            kept["items"] = strict(node["items"])
        if "properties" in node:
            fields = {name: strict(field) for name, field in node["properties"].items()}
            kept |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        return kept

    return strict(whole)


@cache
def schema_text(reply: type[BaseModel]) -> str:
    return json.dumps(strict_schema(reply), separators=(",", ":"))
