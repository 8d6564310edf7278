"""JupyterLab, set up for the lessons. Nothing of the learner's own settings is written to."""

import json
import os
import re
import sysconfig
from pathlib import Path
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_DEFAULTS = Path(__file__).with_name("jupyter_defaults")  # a learner's settings override these


def prepare() -> list[str]:
    """Set the environment that JupyterLab will start in, and return the arguments to give it."""
    _prepend("PATH", sysconfig.get_path("scripts"))  # so that terminals have `vtlib`, activated or not
    _prepend("JUPYTER_CONFIG_PATH", str(_DEFAULTS))
    os.environ.setdefault("PYTHONSTARTUP", str(_DEFAULTS / "startup.py"))
    arguments = [f"--ServerApp.contents_manager_class={__name__}.Lessons"]
    if os.name == "posix":  # a login shell would forget that PATH
        terminal = {"shell_command": [os.environ.get("SHELL") or "sh"]}
        arguments.append(f"--ServerApp.terminado_settings={json.dumps(terminal, ensure_ascii=False)}")
    return arguments


def _prepend(variable: str, folder: str) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [folder, os.environ.get(variable)]))


class Lessons(AsyncLargeFileManager):
    """Serves notebooks with pictures where their widgets were, and pages with the anchors that links use."""

    async def get(self, path: str, *arguments: Any, **options: Any) -> Any:
        model = await super().get(path, *arguments, **options)  # type: ignore[no-untyped-call]
        if model["type"] == "notebook" and model["content"]:
            drop_widgets(model["content"])
        elif model["format"] == "text" and re.search(r"(^|/)course/.*\.md$", path):
            model["content"] = with_anchors(model["content"])
        return model

    async def save(self, model: Any, path: str = "") -> Any:
        if model.get("type") == "notebook" and isinstance(model.get("content"), dict):
            drop_widgets(model["content"])
        return await super().save(model, path)  # type: ignore[no-untyped-call]


def drop_widgets(notebook: Any) -> None:
    """A widget dies with its kernel, and would then say "model not found" in place of its picture."""
    if "widgets" not in notebook.get("metadata", {}):  # or else the learner has chosen to store their state
        for cell in notebook.get("cells", ()):
            for output in cell.get("outputs", ()):
                output.get("data", {}).pop(WIDGET_VIEW, None)


def with_anchors(page: str) -> str:
    """Each heading gets GitHub's anchor, since JupyterLab's own keeps capitals and punctuation."""

    def anchored(found: re.Match[str]) -> str:
        marks, heading = found["marks"], found["heading"]
        if not heading or "<a id=" in heading:
            return found[0]
        words = re.sub(r"\]\([^)]*\)", "", heading).strip().lower()
        anchor = re.sub(r"[^\w-]", "", words.replace(" ", "-"))
        return f'{marks} <a id="{anchor}"></a>{heading}'

    code_or_heading = r"^```.*?^```|^(?P<marks>#{1,6}) (?P<heading>[^\r\n]+)"
    return re.sub(code_or_heading, anchored, page, flags=re.MULTILINE | re.DOTALL)
