"""Evaluations of the gate and of whole answers on your own model. See docs/evaluation.md."""
