"""Run folders, stored text and the checkpointer."""
