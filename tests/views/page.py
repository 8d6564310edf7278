"""Reads what a live timeline sends to the page."""

from xml.etree import ElementTree

from vtlib.views import show
from vtlib.views.timeline.widget import LiveTimeline


def live(*runs, **options):
    return LiveTimeline(show(*runs, **options).scene)


def elements(markup, kind):
    """Those of this class."""
    root = ElementTree.fromstring(f"<root>{markup}</root>")
    return [each for each in root.iter() if kind in each.get("class", "").split()]


def bars(timeline):
    return [each.attrib for each in elements(timeline.shown["frame"]["plot"], "vt-bar")]


def story(timeline, bar):
    told = timeline.answer("story", int(bar["data-core"]), bar["data-call"])
    return ["".join(line.itertext()) for line in ElementTree.fromstring(f"<root>{told['details']}</root>")]


def labels(timeline):
    """Of the cores that it shows."""
    return [core.trace.label for core in timeline.scene.cores]
