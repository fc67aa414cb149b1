"""Every released name, parameter, command, flag and lab task is still there."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from lab_sources import TASKS
from oracles import separable
from release import course
from release.surface import describe
from tiny_book import ROOT, marginbook

from marginbook import estimators

RELEASED = json.loads(Path(__file__).with_name("api-0.1.0.json").read_bytes())
FITTED = "classes_ coef_ intercept_ n_features_in_ n_iter_"
SUPPORT = "dual_coef_ duality_gap_ n_support_ support_ support_vectors_"


def broken_calls(old, new):
    """The parameters that would make some call that suited `old` behave otherwise."""
    # Giving a required parameter a default breaks no call.
    new = [p[:2] if p[:2] in old else p for p in new]
    positional = [p for p in old if p[1] != "KEYWORD_ONLY" and p[1] != "VAR_KEYWORD"]
    moved = [p[0] for i, p in enumerate(positional) if new[i : i + 1] != [p]]
    changed = [p[0] for p in old if p not in new]
    required = [p[0] for p in new if p not in old and len(p) == 2 and "VAR" not in p[1]]
    return sorted({*moved, *changed, *required})


def test_the_comparison_sees_each_kind_of_break():
    a, b = ["a", "POSITIONAL_OR_KEYWORD"], ["b", "POSITIONAL_OR_KEYWORD", "1"]
    assert broken_calls([a, b], [a, b, ["c", "KEYWORD_ONLY", "0"]]) == []
    assert broken_calls([a], [[*a, "None"]]) == []
    assert broken_calls([a, b], [a, b[:2]]) == ["b"]
    assert broken_calls([a, b], [b, a]) == ["a", "b"]
    assert broken_calls([a, b], [a, [*b[:2], "2"]]) == ["b"]
    assert broken_calls([a], [a, ["c", "KEYWORD_ONLY"]]) == ["c"]


def test_every_public_name_keeps_its_parameters():
    now = describe()
    assert sorted(set(RELEASED) - set(now)) == []
    broken = {
        name: broken_calls(old, now[name]) for name, old in RELEASED.items() if old
    }
    assert {name: faults for name, faults in broken.items() if faults} == {}


@pytest.mark.parametrize(
    ("name", "attributes"),
    [
        ("Perceptron", FITTED),
        ("LogisticRegression", FITTED),
        ("SVM", f"{FITTED} {SUPPORT}"),
    ],
)
def test_fitted_estimators_keep_their_attributes(name, attributes):
    model = getattr(estimators, name)().fit(*separable(0))
    assert [a for a in attributes.split() if not hasattr(model, a)] == []


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("copy", ["--solutions"]),
        ("update", []),
        ("build", ["--lenient", "--force"]),
        ("lab", []),
        ("pdf", ["--lenient", "--force"]),
        ("grade", ["--out"]),
    ],
)
def test_every_command_keeps_its_flags(command, flags):
    run = marginbook(command, "--help")
    assert run.returncode == 0 and {"DIR", *flags} <= set(run.stdout.split())


def test_the_lab_generator_keeps_its_flags():
    command = [sys.executable, "-m", "marginbook.publish.labs", "--help"]
    words = subprocess.check_output(command, text=True).split()
    assert {"folder", "--force"} <= set(words)


def test_every_make_target_remains():
    targets = re.findall(r"^(\w+):", (ROOT / "Makefile").read_text("utf-8"), re.M)
    released = "benchmarks book clean colab lab labs lint pdf quick references test"
    assert set(released.split()) <= set(targets)


def test_every_lab_task_keeps_its_id_and_signature():
    """The tests of the labs hold today's notebooks and checks to `TASKS`."""
    released = {
        cell.id.removeprefix("answer-").replace("-", "."): signature[1]
        for name in course.notebooks("labs")
        for cell in course.notebook(name).cells
        if cell.id.startswith("answer-")
        and (signature := re.match(r"def (.*):", cell.source))
    }
    assert len(released) == 42 and released.items() <= TASKS.items()
