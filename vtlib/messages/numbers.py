"""Numbers as people type them."""

from babel.numbers import parse_decimal


def parse_number(text: str) -> int | float:
    """Reads `258112`, `258,112`, `258_112`, `1e5` or `0.5`. A whole number is an int; `7,83` is a ValueError."""
    number = parse_decimal(text.strip(), locale="en", strict=True)
    return int(number) if float(number).is_integer() else float(number)
