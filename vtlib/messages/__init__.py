"""The words for each code, and their translations."""

from vtlib.messages.catalogues import N_, language, set_language, tr, translated, trn
from vtlib.messages.columns import fill, ljust, rjust, table, width
from vtlib.messages.message import Message, Words
from vtlib.messages.spacing import sentences

__all__ = [
    "N_",
    "Message",
    "Words",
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
