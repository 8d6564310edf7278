"""Each flag of each vector reference kernel is deleted in turn: as a pair, as a set alone, as a wait alone."""

from collections import defaultdict

import pytest

import vtlib
from tests.snippets import alarms, floats
from vtcourse.kernels.tuned import AddSettings, run_add
from vtlib.emulator.core import Core
from vtlib.emulator.trace import SET_FLAG, WAIT_FLAG
from vtlib.kernels import activations
from vtlib.kernels.double_buffer import run_double_buffered
from vtlib.kernels.queued import run_queued
from vtlib.kernels.sample import run_sample

LENGTH = 2 * 5 * 64 + 48
X, Y = floats(LENGTH, "half"), floats(LENGTH, "half", seed=1)
PLAN = vtlib.tile_vector(LENGTH, cores=2, tile=64)


def tuned(**choices):
    return lambda: run_add(X, Y, AddSettings(length=LENGTH, cores=2, tile=64, **choices))


KERNELS = {
    "sample": lambda: run_sample(X, Y, PLAN),
    "double-buffered": lambda: run_double_buffered(X, Y, PLAN),
    "queued": lambda: run_queued(X, Y, PLAN),
    "split": tuned(buffers=2, sync="split"),
    "chained": tuned(buffers=2, sync="chained"),
    "scalar": tuned(scalar=True),
    "sigmoid": lambda: activations.run_activation(activations.sigmoid, X, cores=2, tile=64),
    "sinh": lambda: activations.run_activation(activations.sinh, X, cores=2, tile=64),
    "log-sigmoid": lambda: activations.run_activation(activations.log_sigmoid, X, cores=2, tile=64),
}


def mutations(run):
    """Sets of calls to delete, by name. A call is its operation, its event and its line."""
    by_event = defaultdict(set)
    for it in run.traces[0].program:
        if it.op in (SET_FLAG, WAIT_FLAG):
            by_event[it.params.event].add((it.op, it.params.event, it.line))
    singles = {
        f"{call[0].name} {call[1]} at {call[2]}": {call} for calls in by_event.values() for call in calls
    }
    return dict(by_event) | singles


def delete(monkeypatch, calls):
    issue = Core.issue

    def unless_deleted(core, op, pipe, params, *accesses, **more):
        if op in (SET_FLAG, WAIT_FLAG) and (op, params.event, core.source.line) in calls:
            return None
        return issue(core, op, pipe, params, *accesses, **more)

    monkeypatch.setattr(Core, "issue", unless_deleted)


@pytest.mark.parametrize("name", KERNELS)
def test_every_mutant_is_caught_or_shown_to_be_harmless(name, monkeypatch):
    expected, original = KERNELS[name]()
    assert not alarms(original)
    assert len(mutations(original)) >= 9
    survivors = {}
    for label, calls in mutations(original).items():
        with monkeypatch.context() as patch:
            delete(patch, calls)
            _, run = KERNELS[name]()
        if run.ok:
            survivors[label] = run
        elif " " not in label and label != "MTE3_MTE2":  # that one spans two races, each with a nearer mend
            assert any(it.kind == "race" and f"Set {label} after" in it.message for it in run.findings), label

    for label, run in survivors.items():
        # Two kinds may survive. The compiler orders the scalar unit by itself, so that kernel needs none of its
        # pairs. And x and y travel together, so the wait of one's queue can cover the other too.
        is_twin_wait = name == "queued" and label.startswith(("wait_flag MTE2_V", "wait_flag V_MTE2"))
        assert (name == "scalar" and " " not in label) or is_twin_wait, label
        assert all(run.replay(seed)["z"].tobytes() == expected.tobytes() for seed in range(8))
