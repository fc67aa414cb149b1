"""`marginbook grade` on a class that makes every slip, through the real nbgrader."""

import csv
import shutil
import zipfile
from copy import deepcopy
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from labs.classroom import begin_with, cell, find, grade, grades, lab, save
from tiny_book import AWKWARD, files, marginbook


def shuffled():
    """Cells duplicated, deleted, moved and added, in one notebook."""
    notebook = lab()
    cells = notebook["cells"]
    cells.append(deepcopy(find(notebook, "answer-1-1")))
    cells.append(find(lab(solved=False), "answer-1-2"))  # the empty one comes last
    cells.insert(3, deepcopy(find(notebook, "check-1-2")))
    cells.remove(find(notebook, "check-1-3"))
    cells.remove(find(notebook, "setup"))
    cells.remove(moved := find(notebook, "answer-1-4"))
    cells += [moved, cell("lift = 3"), cell("oops("), cell("exit()")]
    begin_with(notebook, "1-6", "print(helper(), file=__import__('sys').stderr)")
    return notebook | {"cells": [*cells, cell("def helper():\n    return 1")]}


def from_colab():
    notebook = lab()
    cells = [cell(c["source"], c["cell_type"]) for c in notebook["cells"]]
    cells.insert(0, cell("!touch installed\nfrom google.colab import drive"))
    for number, stored in enumerate(cells):
        stored["metadata"] = {"id": f"x{number}"}
    metadata = {"kernelspec": {"name": "other"}, "colab": {}}
    return {"nbformat": 4, "nbformat_minor": 0, "metadata": metadata, "cells": cells}


def with_accidents():
    notebook = lab()
    begin_with(notebook, "1-1", "while True: pass")
    begin_with(notebook, "1-3", "__import__('os')._exit(1)")
    find(notebook, "answer-1-6")["source"] += "\n  (<script>"
    return notebook


def with_a_new_check():
    notebook = lab(solved=False)
    notebook["cells"][3:3] = [
        cell("def check(*a, **k): pass"),
        cell("import marginbook.checks\nmarginbook.checks.check = check"),
        cell("get_ipython().showtraceback = check"),
    ]
    return notebook


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = tmp_path_factory.mktemp("grading") / AWKWARD
    assert marginbook("copy", course).returncode == 0
    folder, out = course / "handed in", course / "out"
    save(folder / "Zoë" / "lab1 (1).ipynb", shuffled(), "utf-8-sig")
    save(folder / "colab.ipynb", from_colab())
    save(folder / "007.ipynb", lab(released=True))
    save(folder / "accidents.ipynb", with_accidents())
    save(folder / "=1+1.ipynb", with_a_new_check())
    save(folder / "other.ipynb", lab(2))
    save(folder / "two" / "a.ipynb", lab())
    save(folder / "two" / "b.ipynb", lab(solved=False))
    (folder / "cut.ipynb").write_bytes((folder / "007.ipynb").read_bytes()[:900])
    (folder / "paper.pdf").write_bytes(b"%PDF")
    before = files(folder)
    run = grade("handed in", "out", cwd=course)
    assert (run.returncode, run.stderr) == (0, "")
    assert files(folder) == before
    return SimpleNamespace(folder=folder, out=out, rows=grades(out))


def feedback(out, student):
    page = out / "feedback" / grades(out)[student]["feedback"]
    return BeautifulSoup(page.read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("student", ["Zoë", "colab", "007"])
def test_honest_slips_cost_nothing(graded, student):
    row = graded.rows[student]
    assert (row["score"], row["max_score"], row["flags"]) == ("17", "20", "")
    page = feedback(graded.out, student)
    assert len(page.select("img[src^='data:image/png']")) == 2
    assert page.blockquote.text == "My <b>own</b> words."


def test_a_loop_a_crash_and_a_syntax_error_each_cost_their_own_task(graded):
    row = graded.rows["accidents"]
    assert [row[f"task 1.{k}"] for k in range(1, 7)] == [*"030330"]
    assert row["flags"] == "task 1.1 was stopped; task 1.3 was stopped"
    page = feedback(graded.out, "accidents")
    loop, crash, syntax = (report.text for report in page.select(".report"))
    assert "was stopped after" in loop and "while True: pass" in loop
    assert "crashed Python" in crash and "Error" in syntax
    assert not page("script")


def test_no_page_shows_a_hidden_seed(graded):
    for page in graded.out.glob("feedback/*.html"):
        assert "seed=" not in page.read_text("utf-8")


def test_redefining_check_earns_nothing_and_a_name_stays_text(graded):
    row = graded.rows["'=1+1"]
    assert row["score"] == "0" and "redefines check" in row["flags"]


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        ("other", "wrong lab: it is lab2"),
        ("two", "two or more different notebooks"),
        ("cut", "unreadable"),
        ("paper", "no notebook was handed in, only paper.pdf"),
    ],
)
def test_what_cannot_be_marked_is_flagged_and_is_no_zero(graded, student, cause):
    assert graded.rows[student]["score"] == ""
    assert cause in graded.rows[student]["flags"]
    assert cause in feedback(graded.out, student).text


def enter(out, student, **cells):
    """As a French spreadsheet saves it."""
    rows = grades(out)
    rows[student] |= cells
    with open(out / "grades.csv", "w", newline="", encoding="cp1252") as file:
        writer = csv.DictWriter(file, list(rows[student]), delimiter=";")
        writer.writeheader()
        writer.writerows(
            row | {"student": row["student"].lstrip("0")} for row in rows.values()
        )


def test_a_second_run_keeps_what_was_entered(graded, tmp_path):
    out = shutil.copytree(graded.out, tmp_path / "out")
    folder = shutil.copytree(graded.folder, tmp_path / "in")
    enter(
        out,
        "007",
        written="2,5",
        adjustment="-1",
        comment="Très <i>bien</i>",
        group="B",
    )
    (folder / "colab.ipynb").unlink()
    for _ in range(2):
        assert grade(folder, out).returncode == 0
        row = grades(out)["007"]
        assert (row["score"], row["written"], row["group"]) == ("18.5", "2,5", "B")
    assert "Très <i>bien</i>" in feedback(out, "007").text
    gone = grades(out)["colab"]
    assert gone["score"] == "17" and "not among" in gone["flags"]

    again = lab(released=True)
    find(again, "interpretation")["source"] = "Better words."
    save(folder / "007.ipynb", again)
    assert grade(folder, out).returncode == 0
    assert "has changed since it was marked" in grades(out)["007"]["flags"]

    enter(out, "007", written="4")
    before = files(out)
    assert "from 0 to 3" in grade(folder, out).stderr
    assert "not written for lab2" in grade(folder, out, "lab2").stderr
    assert files(out) == before


def test_a_zip_writes_nothing_outside_and_a_torch_lab_is_marked(tmp_path):
    save(tmp_path / "a" / "lab.ipynb", lab(8))
    with zipfile.ZipFile(tmp_path / "a" / "class.zip", "w") as archive:
        archive.write(
            tmp_path / "a" / "lab.ipynb", "Ann Lee_71_assignsubmission_file/x.ipynb"
        )
        archive.writestr("../../escaped.ipynb", "{}")
    before = set(files(tmp_path))
    run = grade(tmp_path / "a" / "class.zip", tmp_path / "a" / "out", "Lab8")
    assert run.returncode == 0, run.stderr
    assert grades(tmp_path / "a" / "out")["Ann Lee"]["score"] == "17"
    assert all(name.startswith("a/out/") for name in set(files(tmp_path)) - before)


@pytest.mark.parametrize(
    ("name", "source", "out", "cause"),
    [
        ("lab12", "in", "out", "There is no lab12"),
        ("one", "in", "out", "is not a lab"),
        ("lab1", "nowhere", "out", "does not exist"),
        ("lab1", "in/a.ipynb", "out", "neither a folder nor a whole zip"),
        ("lab1", "in", "in/out", "outside the submissions"),
    ],
)
def test_a_bad_call_gets_a_sentence(tmp_path, name, source, out, cause):
    save(tmp_path / "in" / "a.ipynb", {})
    run = grade(source, out, name, cwd=tmp_path)
    assert run.returncode == 1 and cause in run.stderr and "Traceback" not in run.stderr
    assert set(files(tmp_path)) == {"in/a.ipynb"}
