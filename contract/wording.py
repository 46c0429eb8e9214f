"""Wording that the server, the command line and the page share."""

OPERATOR_LABELS = {
    "==": "is", "!=": "is not", ">": "is over", ">=": "is at least", "<": "is under", "<=": "is at most",
    "not contains": "does not contain", "in": "is one of", "not in": "is none of",
    "empty": "is empty", "not empty": "is not empty",
}  # fmt: skip
"""An operator that is not listed reads as it is written."""
TRIGGER_LABELS = {
    "form": "the form", "webhook": "the webhook", "schedule": "the schedule", "api_key": "an API key",
    "chat": "a chat message", "person": "a person", "command_line": "the command line", "rerun": "a rerun",
    "notification": "a notification rule",
}  # fmt: skip
SAMPLES_REQUEST = "Make up sample inputs"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
