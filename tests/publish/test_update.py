"""`marginbook update`, above all on a copy made by the first release."""

from itertools import count

import pytest
from release import course as release
from tiny_book import ROOT, files, marginbook, reuse_outputs

from marginbook.publish._course import copying

CHANGED = (
    "chapters/04-duality.ipynb",
    "chapters/notation.md",
    "labs/lab1-perceptron.ipynb",
)


def old_copy(folder):
    names = [name for name in release.ARCHIVE.namelist() if "solutions" not in name]
    release.ARCHIVE.extractall(folder, names)
    return folder


def edit(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode(), 1))


def worked_copy(folder):
    old_copy(folder)
    for name in CHANGED:
        edit(folder / name, "the ", "my ")
    edit(folder / "_config.yml", "From Margins to Attention", "Stat 541")
    edit(folder / "_toc.yml", "      - file: chapters/09-transfer\n", "")
    (folder / "chapters" / "09-transfer.ipynb").unlink()
    (folder / "chapters" / "mine.txt").write_text("my notes")
    return folder


def visible(folder):
    return {
        name: data for name, data in files(folder).items() if "/." not in f"/{name}"
    }


def test_an_untouched_copy_becomes_a_new_copy(tmp_path):
    old = old_copy(tmp_path / "old")
    page = old / "chapters" / "01-perceptron.ipynb"
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))  # by git, on Windows
    run = marginbook("update", old)
    assert "Replaced chapters/api.md with chapters/api.ipynb" in run.stdout
    assert "Added labs/lab9-theorems.ipynb" in run.stdout
    marginbook("copy", tmp_path / "new")
    assert visible(old) == visible(tmp_path / "new")
    assert len(marginbook("update", old).stdout.splitlines()) == 1


def test_work_is_kept_with_the_new_version_beside_it(tmp_path):
    before = files(worked_copy(tmp_path))
    lines = list(copying.update_course(tmp_path))
    after = files(tmp_path)
    for name in (*CHANGED, "_config.yml", "_toc.yml", "chapters/mine.txt"):
        assert after[name] == before[name]
    (line,) = (line for line in lines if line.startswith(f"Kept your {CHANGED[0]}"))
    beside = tmp_path / line.rpartition(" ")[2]
    assert beside.read_bytes() == (ROOT / CHANGED[0]).read_bytes()
    assert "Left deleted: chapters/09-transfer.ipynb" in lines
    assert not [name for name in after if "09-" in name or "solutions" in name]
    assert "chapters/slides/04-duality.md" not in after
    beside.unlink()  # as after merging it by hand
    assert list(copying.update_course(tmp_path)) == [
        "Left deleted: chapters/09-transfer.ipynb"
    ]


def test_a_later_release_reaches_a_copy_of_this_one(tmp_path, monkeypatch):
    source, mine = tmp_path / "source", tmp_path / "mine"
    for folder in (source, mine):
        copying.copy_course(folder, solutions=False)
    names = [f"labs/{path.name}" for path in sorted(source.glob("labs/*.ipynb"))[:4]]
    for name in names[:3]:
        edit(source / name, "the ", "a corrected ")
    for name in names[1::2]:
        edit(mine / name, "the ", "my ")
    (mine / names[2]).unlink()
    monkeypatch.setattr(copying, "course_source", lambda: source)
    replaced, kept, deleted = copying.update_course(mine)
    assert (replaced, deleted) == (f"Replaced {names[0]}", f"Left deleted: {names[2]}")
    (mine / (first := kept.rpartition(" ")[2])).write_text("work in the new one")
    edit(source / names[1], "the ", "a twice corrected ")
    assert "-2.ipynb" in next(copying.update_course(mine))
    assert (mine / first).read_text() == "work in the new one"


def test_an_interrupted_update_ends_as_a_whole_one_would(tmp_path, monkeypatch):
    list(copying.update_course(whole := worked_copy(tmp_path / "whole")))
    write = copying._write
    for stop in range(0, 130, 3):
        folder, calls = worked_copy(tmp_path / str(stop)), count()

        def interrupted(*arguments, calls=calls, stop=stop):
            write(*arguments)
            if next(calls) == stop:
                raise KeyboardInterrupt

        monkeypatch.setattr(copying, "_write", interrupted)
        try:
            list(copying.update_course(folder))
        except KeyboardInterrupt:
            list(copying.update_course(folder))
        assert visible(folder) == visible(whole), stop


@pytest.mark.usefixtures("site")
def test_old_pages_that_were_kept_build_among_the_new_with_the_credit(tmp_path):
    assert marginbook("update", worked_copy(tmp_path)).returncode == 0
    reuse_outputs(tmp_path)
    run = marginbook("build", tmp_path)
    assert run.returncode == 0, run.stderr
    for page in ("chapters/04-duality", "slides/03-maximum-margin"):
        text = (tmp_path / "_build" / "html" / f"{page}.html").read_text("utf-8")
        assert "Stat 541" in text and "Adapted from From Margins to Attention" in text
