"""The spaces that join texts. Chinese has one beside Latin text, and none beside Chinese."""

import re
from collections.abc import Iterable, Mapping

_HAN, _MARKS = "\u4e00-\u9fff", "，。；：、！？（）"
_BESIDE_PLACEHOLDER = re.compile(r" (?=\{)|(?<=\}) ")
_NEEDLESS = re.compile(rf"(?<=[{_HAN}])\0(?=[{_HAN}])|(?<=[{_MARKS}])\0|\0(?=[{_MARKS}])")


def filled(text: str, arguments: Mapping[str, object]) -> str:
    """`text.format`, where each value decides whether it keeps the spaces beside it."""
    if text.isascii():
        return text.format(**arguments)
    return _settled(_BESIDE_PLACEHOLDER.sub("\0", text).format(**arguments))


def sentences(parts: Iterable[object]) -> str:
    """One paragraph of the parts that are not empty."""
    return _settled("\0".join(str(it) for it in parts if it))


def _settled(text: str) -> str:
    return _NEEDLESS.sub("", text).replace("\0", " ")
