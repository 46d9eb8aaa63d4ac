"""Wiring, routes and the Python entry points."""
