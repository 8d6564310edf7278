"""One learner's progress, and a class's, in words."""

from pathlib import Path

from vtcourse import catalog, progress
from vtcourse.grading.verbs import Reading
from vtcourse.progress import Record
from vtlib.messages import fill, ljust, rjust, tr, trn

_NAMES_SHOWN = 6


def my_progress() -> Reading:
    """What you have passed, and what to do next."""
    folder = progress.own_folder()
    if folder is None:
        return Reading(
            tr("No progress is kept among vtlib's own files. Work in a copy: `vtlib lab` makes one.")
        )
    return Reading(learner_report(progress.read(folder)))


def learner_report(records: dict[str, Record]) -> str:
    exercises = [(lesson, exercise.name) for lesson, exercise in catalog.exercises()]
    passed = {name for name, record in records.items() if record.passed}
    lessons, lines = catalog.lessons(), []
    columns = max(len(path.stem) for path in lessons.values()) + 2
    for number, path in lessons.items():
        names = [name for lesson, name in exercises if lesson == number]
        done = [name for name in names if name in passed]
        failed = [f"{name} ({records[name].failures}x)" for name in names if name in records.keys() - passed]
        notes = [tr("passed: {names}", names=", ".join(done))] if done else []
        notes += [tr("failed: {names}", names=", ".join(failed))] if failed else []
        lines.append(f"{path.stem:<{columns}}{len(done)}/{len(names)}  {'; '.join(notes)}".rstrip())
    left = [(lesson, name) for lesson, name in exercises if name not in passed]
    lines += [
        "",
        tr("{passed} of {n} exercises passed.", passed=len(exercises) - len(left), n=len(exercises)),
    ]
    if not left:
        return "\n".join([*lines, tr("That is the whole course. Well done.")])
    lesson, name = next((entry for entry in left if entry[1] in records), left[0])
    where = lessons[lesson].name if lesson in lessons else lesson
    if name in records:
        last = tr(
            'Next: {name}, in {where}. For a hint, run vtlib.hint("{name}") there.', name=name, where=where
        )
    else:
        last = tr("Next: {name}, in {where}.", name=name, where=where)
    return "\n".join([*lines, last])


def class_report(learners: dict[Path, dict[str, Record]]) -> str:
    rows = []
    for lesson, exercise in catalog.exercises():
        tried = {
            path: records[exercise.name] for path, records in learners.items() if exercise.name in records
        }
        stuck = [str(path) for path, record in tried.items() if not record.passed]
        if tried:
            who = ", ".join(stuck[:_NAMES_SHOWN]) + (", ..." if len(stuck) > _NAMES_SHOWN else "")
            counts = len(stuck), len(tried) - len(stuck), len(learners) - len(tried)
            rows.append((len(stuck), _row(exercise.name, lesson, *counts, who)))
    rows.sort(key=lambda row: -row[0])
    if not rows:
        return tr("{n} learners, and nobody has tried an exercise yet.", n=len(learners))
    lines = [
        tr("{n} learners. Stuck means tried and not yet passed; the worst come first.", n=len(learners)),
        "",
    ]
    lines.append(
        _row(tr("exercise"), tr("lesson"), tr("stuck"), tr("passed"), tr("not tried"), tr("who is stuck"))
    )
    lines += [line for _, line in rows]
    if idle := [str(path) for path, records in learners.items() if not records]:
        text = trn(
            "{n} has not started: {who}", "{n} have not started: {who}", len(idle), who=", ".join(idle)
        )
        lines += ["", fill(text)]
    return "\n".join(lines)


def _row(name: str, *cells: object) -> str:
    *numbers, who = map(str, cells)
    return f"{ljust(name, 28)}{''.join(map(rjust, numbers, (6, 6, 8, 11)))}  {who}".rstrip()
