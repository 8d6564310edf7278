"""The words for each code, and their translations."""

# ruff: noqa: F401
from wcwidth import ljust, rjust, width

from .catalogues import language, set_language, translated
from .columns import fill, table
from .message import N_, Message, tr, trn
from .spacing import sentences
from .spelling import Name
