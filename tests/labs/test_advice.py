"""A check stops a loop, and says nothing that would send a student the wrong way."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from lab_sources import TASKS, answer, solved
from matplotlib.figure import Figure

from marginbook.checks import _check, _watchdog, check, explore, summary
from marginbook.checks._task import find

START = "### BEGIN SOLUTION"


def report(task, function):
    with pytest.raises(AssertionError) as failure:
        check(task, function, strict=True, seed=0)
    return str(failure.value)


def spins(X, y, w, b):
    while True:
        try:  # noqa: SIM105
            np.sum(X)
        except Exception:
            pass


def test_an_endless_loop_is_stopped_with_its_input_and_line(monkeypatch):
    monkeypatch.setattr(_watchdog, "SECONDS", 0.2)
    with ThreadPoolExecutor() as pool:  # where no signal could reach it
        texts = [report("1.1", spins), pool.submit(report, "1.1", spins).result()]
    for text in texts:
        assert "was stopped" in text and "\nX  " in text and "in spins, on line" in text
    explore(lambda *_: pytest.fail("it would hang"), {"1.1": spins}, alt="a figure")
    monkeypatch.undo()
    check("1.1", answer("1.1"), strict=True)
    assert not _check.ENDLESS


@pytest.mark.parametrize(
    ("task", "code", "words"),
    [
        ("5.3", "Z - Z.max(dim=1)", ".values"),
        ("5.3", "torch.exp(Z.max(dim=1))", ".values"),
        ("5.3", "Z.requires_grad_(); Z -= 1", "no_grad"),
        ("5.3", "Z.sum().backward()", "requires_grad_"),
        ("5.3", "W_K.double() @ Z", "dtype"),
        ("1.1", "np.arange(3).__iadd__(0.5)", "dtype"),
        ("1.1", "scores", "spelling"),
        ("1.1", "X[1.0]", "must be an integer"),
        ("1.1", "X[99]", "past the end"),
        ("1.1", "bool(np.ones(2))", ".any()"),
        ("1.1", "list(y).sort()[0]", "is None"),
        ("1.1", "raise SystemExit", "with return"),
        ("1.1", "{}['k']", "Try that line"),
        ("1.1", "np.ones(2) @ np.ones(3)", "shapes"),
    ],
)
def test_an_error_gets_advice_of_its_own_kind(task, code, words):
    advice = report(task, answer(task, START, code)).splitlines()[-1]
    assert words in advice and ("shapes" in advice) == (words == "shapes")


@pytest.mark.parametrize(
    ("task", "code", "words"),
    [
        (
            "2.1",
            "return np.logaddexp(0, -(y * (X @ theta[:-1]) + theta[-1])).mean()",
            "brackets",
        ),
        ("2.4", "return 0 * g, 0 * g", "−t g"),
        ("3.6", "return 0, 0", "lower bound is"),
        (
            "5.1",
            "import torch as real; "
            "torch = type('', (), vars(real) | {'randn': real.rand})",
            "uniform",
        ),
        (
            "7.4",
            "wrong = y * scores <= 0; "
            "return 50 * (wrong[y > 0].mean() + wrong[y < 0].mean())",
            "percentage",
        ),
    ],
)
def test_a_hint_fits_the_mistake(task, code, words):
    assert words in report(task, answer(task, START, code))


def several_results():
    for name in TASKS:
        task = find(name)
        if task.reference and not task.observed:
            first = next(iter(task.cases(np.random.default_rng(0))))
            if isinstance(
                value := task.observe(task.reference, *first.arguments), tuple
            ):
                yield from ((name, part) for part in range(len(value)))


@pytest.mark.parametrize(("name", "part"), list(several_results()))
def test_of_several_results_only_the_wrong_one_gets_a_hint(name, part):
    right = answer(name)

    def spoiled(*arguments):
        return tuple(x + 0.37 * (k == part) for k, x in enumerate(right(*arguments)))

    text, hints = report(name, spoiled), list(find(name).parts.values())
    assert "Right already" in text
    assert [hint in text for hint in hints] == [k == part for k in range(len(hints))]


def test_right_answers_of_an_unusual_form_pass():
    def nudging(f, theta, h=1e-5):
        slopes = np.zeros(len(theta))
        for k in range(len(theta)):
            theta[k] += h
            ahead = f(theta)
            theta[k] -= 2 * h
            slopes[k] = (ahead - f(theta)) / (2 * h)
            theta[k] += h
        return slopes

    broken = answer("3.4")
    for seed in range(8):
        check("2.2", nudging, strict=True, seed=seed)
        check("3.4", lambda *a: broken(*a) or {}, strict=True, seed=seed)


def test_float_folds_draw_lab_sevens_figures():
    folds, scores = (
        answer("7.1"),
        answer("7.3", "np.unique(fold)", "range(fold.max() + 1)"),
    )
    mine = {
        "7.1": lambda *a: folds(*a).astype(float),
        "7.3": lambda *a: list(scores(*a)),
    }
    for (draw, answers), options in solved(7)[1]:
        settings = {
            name: values[0] for name, values in options.items() if name != "alt"
        }
        assert "%" in draw(Figure(), *(answers | mine).values(), **settings)


def test_the_summary_adds_up_the_points(capsys):
    def blank(X):
        raise NotImplementedError

    right = {task: answer(task) for task in ("1.1", "1.6")}
    summary(right | {"1.2": lambda *_: 0, "1.5": blank})
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[:5] == [
        "1.1 ✓ passed 3 of 3",
        "1.6 ✓ passed 2 of 2",
        "1.2 ✗ not right yet 0 of 3",
        "1.5 ○ not attempted 0 of 3",
        "Total 2 passed 5 of 11",
    ]
