"""What a node works with: the run's models, sources and files."""
