"""Types and pure rules. No I/O."""
