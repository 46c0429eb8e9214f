def format_exc() -> str:
    return "The sandbox keeps no traceback.\n"


def print_exc() -> None:
    """As with `print`, it goes nowhere."""
