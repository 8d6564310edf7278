"""Keeps each gettext catalogue in step with its English, and builds the Chinese lessons and pages from them."""

import difflib
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from tests.notebooks.lessons import in_chinese
from tests.translations import pages
from tests.translations.messages import messages

HEADER = b'msgid ""\nmsgstr ""\n"Language: zh_CN\\n"\n"Content-Type: text/plain; charset=utf-8\\n"\n\n'
KEPT = {  # what a translation must have just as the English has it
    "placeholders": r"\{[^{}]*\}",
    "numbers": r"\d+(?:[.,]\d+)*",
    "links": r"\]\([^)\s]+\)",
    "code": r"`[^`\n]+`",
}


@dataclass
class Catalogue:
    path: Path
    english: dict[str, str]  # each text, with a note on where it is used
    original: Path | None = None  # of a lesson or a page

    @property
    def name(self):
        return self.path.stem

    def entries(self):
        if not self.path.exists():
            return {}
        with self.path.open("rb") as file:
            return {it.id: it for it in read_po(file, abort_invalid=True) if it.id and it.string}

    def chinese(self):
        return {text: it.string for text, it in self.entries().items() if not it.fuzzy}

    def faults(self):
        """What is wrong, by English text."""
        entries, chinese = self.entries(), self.chinese()
        found = {text: "no longer used" for text in entries if text not in self.english}
        for text in self.english:
            if text not in chinese:
                found[text] = "its English has changed" if text in entries else "untranslated"
            elif fault := fault_in(text, chinese[text], is_markdown=self.english[text] == "paragraph"):
                found[text] = fault
        return found

    def update(self, known):
        """Take what is `known`. Where the English has changed, the old Chinese stays as a fuzzy draft."""
        entries, catalog = self.entries(), Catalog()
        chinese = self.chinese() | known
        drafts = [text for text, it in entries.items() if it.fuzzy or text not in self.english]
        for text, note in self.english.items():
            near = [] if text in chinese else difflib.get_close_matches(text, drafts, n=1)
            string = entries[near[0]].string if near else chinese.get(text, "")
            catalog.add(text, string, auto_comments=[note]).flags = {"fuzzy"} if near else set()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("wb") as file:
            file.write(HEADER)
            write_po(file, catalog, width=0, omit_header=True)

    def built(self):
        chinese = self.chinese()
        return pages.translated(self.original, lambda text, _: chinese.get(text, text))

    def build(self):
        """A lesson keeps its stored outputs for as long as it has the same kinds of cell."""
        path, built = in_chinese(self.original), self.built()
        path.parent.mkdir(exist_ok=True)
        if isinstance(built, str):
            path.write_text(built, encoding="utf-8")
            return
        old = nbformat.read(path, as_version=4).cells if path.exists() else []
        if [it.cell_type for it in old] == [it.cell_type for it in built.cells]:
            for cell, stored in zip(built.cells, old, strict=True):
                cell.update(stored | {"source": cell.source})
        nbformat.write(built, path)


def of_page(original):
    return Catalogue(pages.catalogue_of(original), pages.texts_of(original), original)


def catalogues():
    return [*(Catalogue(*it) for it in messages().items()), *map(of_page, pages.ORIGINALS)]


def fault_in(english, chinese, is_markdown=False):
    for what, pattern in KEPT.items():
        if odd := set(re.findall(pattern, english)) ^ set(re.findall(pattern, chinese)):
            return f"{what} differ: {' '.join(sorted(odd))}"
    if "\n" in chinese and "\n" not in english:
        return "one line has become several"
    if is_markdown:
        for bold in re.finditer(r"(?<=(.))\*\*(.+?)\*\*(?=(.))", re.sub("`[^`]*`", "``", f" {chinese} ")):
            if re.match(r"\w\W", bold[1] + bold[2]) or re.search(r"\W\w$", bold[2] + bold[3]):
                return f"Markdown will not make {bold[0]} bold: put its punctuation outside"
    return ""
