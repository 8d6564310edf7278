"""SVG and HTML. A string that is not `Markup` is escaped, so a name in a learner's kernel stays text."""

from collections.abc import Iterable

from markupsafe import Markup, escape


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """`class_` is written as `class`, and `data_row` as `data-row`. An attribute that is None is left out."""
    listed = (
        f' {key.rstrip("_").replace("_", "-")}="{value if isinstance(value, float) else escape(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{''.join(listed)}>{''.join(map(escape, children))}</{name}>")


def viewport(
    parts: Iterable[str], x: float, y: float, width: float, height: float, **attributes: object
) -> Markup:
    """An `svg` that shows only this rectangle of its parts, where they are."""
    box = f"{x} {y} {width} {height}"
    return tag("svg", *parts, x=x, y=y, width=width, height=height, viewBox=box, **attributes)
