"""Evidence: the web, local files and retrievers, cut into ranked passages."""
