"""The words for each code, and their translations."""

from vtlib.messages.catalogues import language, set_language, translated
from vtlib.messages.columns import fill, ljust, rjust, table, width
from vtlib.messages.message import N_, Message, tr, trn
from vtlib.messages.spacing import sentences
from vtlib.messages.spelling import Name

__all__ = [
    "N_",
    "Message",
    "Name",
    "fill",
    "language",
    "ljust",
    "rjust",
    "sentences",
    "set_language",
    "table",
    "tr",
    "translated",
    "trn",
    "width",
]
