"""The words for each code, and their translations."""

# ruff: noqa: F401
from wcwidth import ljust, rjust, width

from vtlib.messages.catalogues import language, set_language, translated
from vtlib.messages.columns import fill, table
from vtlib.messages.message import N_, Message, tr, trn
from vtlib.messages.spacing import sentences
from vtlib.messages.spelling import Name
