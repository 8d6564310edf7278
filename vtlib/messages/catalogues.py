"""The language in use, and its gettext catalogues."""

import os
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "zh")

_homes = [Path(__file__).parent]  # each has a folder of catalogues for each language but English
_chosen: str | None = None


def language_code(name: str) -> str:
    """`"zh"` for `"zh"`, `"zh-CN"`, `"zh_CN.UTF-8"` and their like."""
    code = str(name).strip().lower().replace("-", "_").partition(".")[0].partition("_")[0]
    if code not in LANGUAGES:
        raise ValueError(f"the language must be one of {', '.join(LANGUAGES)}, not {name!r}")
    return code


def set_language(name: str) -> None:
    """Word all that follows in English (`"en"`) or Simplified Chinese (`"zh"`)."""
    global _chosen
    _chosen = language_code(name)


def language() -> str:
    return _chosen or language_code(os.environ.get("VTLIB_LANG") or "en")


def add_catalogues(home: Path) -> None:
    _homes.append(home)
    _catalogue.cache_clear()


def translated(text: str) -> str:
    """A text in the language in use, as it stands: braces in it are left alone."""
    code = language()
    return text if code == "en" else _catalogue(code).get(text, text)


@cache
def _catalogue(code: str) -> dict[str, str]:
    from babel.messages.pofile import read_po  # English need not wait for it

    texts: dict[str, str] = {}
    for path in (path for home in _homes for path in sorted((home / code).glob("*.po"))):
        with path.open("rb") as file:
            entries = (entry for entry in read_po(file) if entry.id and entry.string and not entry.fuzzy)
            texts |= {str(entry.id): str(entry.string) for entry in entries}
    return texts
