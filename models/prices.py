"""What tokens cost, from the list that genai-prices ships."""

from functools import lru_cache

from genai_prices import Usage, calc_price
from genai_prices.data_snapshot import get_snapshot

from .targets import Target

_PROVIDER_IDS = {
    "bedrock": "aws",
    "bedrock_converse": "aws",
    "google_genai": "google",
    "google_vertexai": "google",
    "mistralai": "mistral",
    "xai": "x-ai",
}


def price(target: Target, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> float | None:
    """In US dollars; None where it is unknown."""
    if target.provider == "local":
        return 0.0
    usage = Usage(
        input_tokens=input_tokens, cache_read_tokens=min(cached_tokens, input_tokens), output_tokens=output_tokens
    )
    try:
        return float(calc_price(usage, target.model, provider_id=_seller(target.provider, target.url)).total_price)
    except LookupError:
        return None


@lru_cache(maxsize=64)
def _seller(provider: str, url: str | None) -> str:
    """The owner of the address if it is known. Never guessed from a model's name: an open model has many prices."""
    try:
        return get_snapshot().find_provider(None, None, url or "").id
    except LookupError:
        return _PROVIDER_IDS.get(provider, provider)
