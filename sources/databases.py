"""The literature databases of the community extra. This module imports only where that is installed."""

# Validators fill in the fields that pyright takes for required.
# pyright: reportMissingImports=false, reportCallIssue=false

import time
from collections.abc import Iterator
from typing import Any

from langchain_community.retrievers import ArxivRetriever, PubMedRetriever

from .pace import Pace

RESULTS = 5
PUBMED_GAP_SECONDS = 0.4  # it allows three requests a second

_PUBMED_PACE = Pace()


class PacedPubMed(PubMedRetriever):
    def lazy_load(self, query: str) -> Iterator[dict[str, Any]]:
        time.sleep(_PUBMED_PACE.book(PUBMED_GAP_SECONDS))
        return (article for article in super().lazy_load(query) if article["Summary"] != "No abstract available")

    def retrieve_article(self, uid: str, webenv: str) -> dict[str, Any]:
        time.sleep(_PUBMED_PACE.book(PUBMED_GAP_SECONDS))
        return super().retrieve_article(uid, webenv) | {"url": f"https://pubmed.ncbi.nlm.nih.gov/{uid}/"}


def database(name: str) -> Any:
    if name == "arxiv":
        return ArxivRetriever(name="arXiv", top_k_results=RESULTS)
    # Its retries print to standard output, where results go.
    return PacedPubMed(name="PubMed", top_k_results=RESULTS, max_retry=0)
