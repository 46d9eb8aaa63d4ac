"""One template a role."""
