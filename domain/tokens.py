"""Token counts without a tokenizer, which would have to be downloaded and would fit one model only."""


def estimate_tokens(text: str) -> int:
    """About four ASCII characters a token, and one token for each Japanese character."""
    wide = (len(text.encode("utf-8", "replace")) - len(text)) // 2
    return (len(text) - wide) // 4 + wide + 1
