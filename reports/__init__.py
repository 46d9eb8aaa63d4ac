"""The text of run files, reports and the summary."""
