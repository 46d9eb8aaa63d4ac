"""Exit statuses."""

NOT_VERIFIED = 1
WRONG_USE = 2
INTERRUPTED = 130
OF_OUTCOME = {"passed": 0, "capped": 3, "unverified": 3, "incomplete": 4, "paused": 5}
