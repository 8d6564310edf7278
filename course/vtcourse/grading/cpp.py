"""A kernel or an operator in C++. It is graded as a Python kernel is, since one engine runs both."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pygments.lexers.c_cpp import CppLexer
from pygments.token import Comment, String

from vtcourse.grading.base import Failure, Success, Wrong
from vtcourse.grading.guard import Guard, MisbehavedError
from vtcourse.grading.kernels import KernelExercise
from vtcourse.grading.starters import Starter
from vtcourse.grading.words import Line
from vtlib.asc.kernel import Kernel
from vtlib.cpp import CppKernel, Operator, TilingFunction
from vtlib.cpp.errors import CppError
from vtlib.cpp.loading import load_cell
from vtlib.messages import Message


def cell(beside: str, file: str, name: str = "") -> str:
    """A file of a lesson's, as the text of a `%%ascendc` cell. A kernel's file has the kernel's name."""
    path = Path(beside).with_name(file)
    return f"%%ascendc {name or file.removesuffix('.cpp')}\n{path.read_text(encoding='utf-8')}"


@cache
def loaded(cells: str) -> Any:
    """The kernel that these cells define; with a tiling function among them, the operator."""
    headers: dict[str, str] = {}
    parts = [load_cell(*it.split("\n", 1), headers) for it in cells.split("%%ascendc")[1:]]  # type: ignore[call-arg, arg-type]
    (kernel,) = (it for it in parts if isinstance(it, CppKernel))
    return next((kernel.tiled_by(it) for it in parts if isinstance(it, TilingFunction)), kernel)


@dataclass(frozen=True, kw_only=True)
class CppExercise(KernelExercise):
    """`solution` is the text of the cells that the learner writes, and `given` that of those which they build on."""

    solution: str
    given: str = ""
    seconds: float = 15  # longer than the C++ front end gives an endless loop, whose line it can name

    comments = re.compile(r"(?<=// ).+")
    comment_mark = "// "

    def assess(self, answer: Any, guard: Guard) -> Failure | Success:
        if type(answer) is not type(self.right_answer()) and isinstance(answer, Kernel):
            return self._not_a_kernel(answer)
        return super().assess(answer, guard)

    def right_answer(self) -> Any:
        return loaded(self.given + self.solution)

    def wrong_answer(self, wrong: Wrong) -> Any:
        return loaded(self.given + wrong.answer.apply(self.solution))

    def source(self, names: Sequence[str] = ()) -> str:
        return self.solution

    def is_untouched(self, answer: Any, starter: Starter) -> bool:
        parts = [answer.kernel, answer.tiling] if isinstance(answer, Operator) else [answer]
        sources = [part.sources for part in parts if isinstance(part, CppKernel)]
        sources += [each for part in parts if isinstance(part, TilingFunction) for each in part.sources]
        written = {
            bare_code(data.decode(errors="replace")) for each in sources for data in each.files.values()
        }
        return all(bare_code(it.partition("\n")[2]) in written for it in starter.cpp_cells)

    def what_a_kernel_is(self) -> Line:
        return Message("Here it is C++. Run the %%ascendc cells above, and then this one.")

    def _blame(self, error: MisbehavedError, after_host: bool) -> Line:
        if isinstance(error.__cause__, CppError | NotImplementedError):
            return str(error.__cause__)
        return super()._blame(error, after_host)


def bare_code(text: str) -> str:
    """Without its comments, strings and spaces."""
    left_out = (Comment.Single, Comment.Multiline, String)
    code = "".join(token for kind, token in CppLexer().get_tokens(text) if kind not in left_out)
    return "".join(code.split())
