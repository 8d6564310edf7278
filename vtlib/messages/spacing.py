"""The spaces that join texts. Chinese has one beside Latin text, and none beside Chinese."""

import re
from collections.abc import Iterable, Mapping

_HAN = "\u4e00-\u9fff"
_MARKS = "，。；：、！？（）“”"
_BESIDE_PLACEHOLDER = re.compile(rf" (?=\{{)|(?<=\}}) |(?<=[{_HAN}])(?=\{{)|(?<=\}})(?=[{_HAN}])")
_NEEDLESS = re.compile(rf"(?<=[{_HAN}])\0+(?=[{_HAN}])|(?<=[{_MARKS}])\0+|\0+(?=[{_MARKS}\0])|^\0+|\0+$")


def filled(text: str, arguments: Mapping[str, object]) -> str:
    """`text.format`, where each value decides whether it has spaces beside it."""
    if text.isascii():
        return text.format(**arguments)
    return _settled(_BESIDE_PLACEHOLDER.sub("\0", text).format(**arguments))


def sentences(parts: Iterable[object]) -> str:
    """One paragraph of the parts that are not empty."""
    return _settled("\0".join(str(part) for part in parts if part))


def _settled(text: str) -> str:
    return _NEEDLESS.sub("", text).replace("\0", " ")
