"""Search and page fetching."""
