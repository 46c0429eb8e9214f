def format_exc() -> str:
    try:
        raise
    except BaseException as error:
        if str(error) == "No active exception to reraise":
            return "NoneType: None\n"
        said = f"{type(error).__name__}: {error}".removesuffix(": ")
    return f"Traceback (most recent call last):\n  (the sandbox keeps no frames)\n{said}\n"


def print_exc() -> None:
    """Prints nothing, since the sandbox discards output."""
