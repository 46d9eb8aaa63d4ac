"""Loopback servers and other doubles that the tests and benchmarks share."""
