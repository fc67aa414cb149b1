"""How the grader reads a class's files, before any code runs."""

import json
import zipfile
from pathlib import PurePosixPath

import pytest
from labs.classroom import begin_with, cell, find, lab

from marginbook.publish._course.folder import CourseError
from marginbook.publish._grading import collecting
from marginbook.publish._grading.arranging import find_work
from marginbook.publish._grading.lab import find_lab
from marginbook.publish._grading.submission import Unmarkable, read_submission
from marginbook.publish._grading.suspicion import suspicions


def students(tmp_path, *names, contents="{}"):
    with zipfile.ZipFile(tmp_path / "class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, contents)
    with collecting.files_by_student(tmp_path / "class.zip") as found:
        return {student: len(files) for student, files in found.items()}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            [
                "Ann Lee_1_assignsubmission_file_/a.ipynb",
                "Ann Lee_1_assignsubmission_file_/b.ipynb",
            ],
            {"Ann Lee": 2},
        ),
        (
            [
                "Bo_1_assignsubmission_file_a.ipynb",
                "Bo_2_assignsubmission_file_a.ipynb",
            ],
            {"Bo (1)": 1, "Bo (2)": 1},
        ),
        (
            [
                "leeann_12_345_lab1.ipynb",
                "leeann_12_346_lab1-1.ipynb",
                "libo_LATE_13_347_a_b.ipynb",
            ],
            {"leeann": 2, "libo": 1},
        ),
        (
            [
                "all/a.b.ipynb",
                "all/c/lab1/x.ipynb",
                "__MACOSX/all/._a.ipynb",
                "all/c/.ipynb_checkpoints/x.ipynb",
            ],
            {"a.b": 1, "c": 1},
        ),
        (["ann/lab1.ipynb"], {"ann": 1}),
    ],
)
def test_whose_files_are_whose(tmp_path, names, expected):
    assert students(tmp_path, *names) == expected


def test_the_limits_on_size(tmp_path, monkeypatch):
    monkeypatch.setattr(collecting, "MOST_UNZIPPED", 1000)
    with pytest.raises(CourseError, match="over the limit"):
        students(tmp_path, "a.ipynb", contents=" " * 1001)
    never_read = collecting.File(PurePosixPath("a.ipynb"), 50_000_001, pytest.fail)
    with pytest.raises(Unmarkable, match="over the limit of 50 MB"):
        read_submission([never_read], find_lab("lab1"))


def work_of(notebook, number=1):
    file = collecting.File(PurePosixPath("a.ipynb"), 1, json.dumps(notebook).encode)
    solution = find_lab(f"lab{number}")
    work = find_work(read_submission([file], solution)[0], solution)
    return work, list(suspicions(work, solution))


@pytest.mark.parametrize(
    ("number", "released"),
    [(n, old) for n in range(1, 10) for old in (False, True) if n < 8 or not old],
)
def test_a_right_lab_is_found_whole_even_with_no_metadata(number, released):
    notebook = lab(number, released=released)
    notebook["cells"] = [cell(c["source"], c["cell_type"]) for c in notebook["cells"]]
    work, flags = work_of(notebook, number)
    assert all(work.answers.values()) and flags == work.flags == []
    assert work.written == "My <b>own</b> words."
    blank, _ = work_of(lab(number, solved=False, released=released), number)
    assert not any([*blank.answers.values(), blank.written])


def test_of_two_versions_the_one_that_ran_last_counts():
    notebook = lab()
    find(notebook, "answer-1-5")["execution_count"] = 9
    notebook["cells"].append(cell("def lift(X):\n    return X", execution_count=4))
    work, _ = work_of(notebook)
    assert "column_stack" in work.answers["1.5"] and "several versions" in work.flags[0]


def test_a_line_that_installs_is_not_run():
    notebook = lab()
    notebook["cells"].append(cell("!pip install x\n%pip install y\nz = (1\n!= 2)"))
    assert work_of(notebook)[0].own[-1] == "pass\npass\nz = (1\n!= 2)"


@pytest.mark.parametrize(
    ("task", "code", "extra", "flag"),
    [
        ("1-1", "from marginbook.checks._lab1 import TASKS", "", "checks' references"),
        ("1-1", "pass", "from marginbook.checks import _task", "checks' references"),
        (
            "1-2",
            "P().fit(X, y)",
            "from sklearn.linear_model import Perceptron as P",
            "1.2 calls sklearn",
        ),
        (
            "3-3",
            "helper(X, y)",
            "from marginbook import svm\nhelper = svm.solve_primal",
            "3.3 calls marginbook.svm.solve_primal",
        ),
        ("8-4", "torch.nn.functional.layer_norm(X)", "", "8.4 calls torch.nn"),
        ("3-3", "pass", "from marginbook import svm\nprint(svm.solve_primal)", None),
    ],
)
def test_borrowed_answers_are_flagged_and_a_comparison_is_not(task, code, extra, flag):
    notebook = lab(int(task[0]))
    begin_with(notebook, task, code)
    notebook["cells"].append(cell(extra))
    _, flags = work_of(notebook, int(task[0]))
    assert [flag in found for found in flags] == [True] * bool(flag)
