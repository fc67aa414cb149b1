"""Submissions of lab 1 as students hand them in, and the command that grades them."""

import csv
import json
import subprocess

from lab_sources import LABS, SOLUTIONS
from release import course
from tiny_book import COMMAND


def cell(source, kind="code", **extra):
    return {"cell_type": kind, "source": source, "metadata": {}, **extra}


def text_of(stored):
    return "".join(stored["source"])


def lab(number=1, solved=True, released=False):
    """The site's download, with the model answers typed in."""
    name = SOLUTIONS[number - 1].name

    def read(folder):
        path = f"labs/{folder}{name}"
        return (
            course.text(path) if released else (LABS.parent / path).read_text("utf-8")
        )

    notebook = json.loads(read(""))
    model = {c["id"]: text_of(c) for c in json.loads(read("solutions/"))["cells"]}
    for stored in notebook["cells"]:
        answer = solved and stored["id"].startswith("answer-")
        stored["source"] = model[stored["id"]] if answer else text_of(stored)
        if solved and stored["id"] == "interpretation":
            stored["source"] = "My <b>own</b> words."
    return notebook


def find(notebook, label):
    return next(stored for stored in notebook["cells"] if stored.get("id") == label)


def begin_with(notebook, task, code):
    answer = find(notebook, f"answer-{task}")
    answer["source"] = answer["source"].replace("### BEGIN SOLUTION", code)


def save(path, notebook, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(json.dumps(notebook).encode(encoding))


def grade(submissions, out, name="lab1", cwd=None):
    command = [*COMMAND, "grade", name, submissions, "--out", out]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=cwd)


def grades(out):
    with open(out / "grades.csv", newline="", encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}
