import pytest
from bs4 import BeautifulSoup

from marginbook.quiz import Quiz

CHOICE = "## q\nWhich?\n- [x] This\n  Yes.\n- [ ] That\n  No."
NUMERIC = "## q\nHow far?\n- [x] = a\n  Yes.\n- [ ] = b\n  No."


@pytest.mark.parametrize(
    ("markdown", "values", "cause"),
    [
        ("Which?", {}, "must begin with a line"),
        (f"{CHOICE}\n{CHOICE}", {}, "be used once"),
        (CHOICE.replace("[x]", "[ ]"), {}, "exactly one option"),
        (CHOICE.replace("[ ]", "[X]"), {}, "exactly one option"),
        (CHOICE.replace("\n  No.", ""), {}, '"That" needs a reason'),
        (CHOICE.replace("That", "= b"), {"b": 1}, "every option must begin"),
        (NUMERIC, {"a": 1}, "b must be passed"),
        (NUMERIC, {"a": 1, "b": float("nan")}, "b must be passed"),
        (NUMERIC, {"a": 0.5, "b": 0.51}, "too close"),
        (NUMERIC, {"a": 2, "b": 2 + 1e-12}, "too close"),
    ],
)
def test_a_faulty_quiz_is_refused(markdown, values, cause):
    with pytest.raises(ValueError, match=cause):
        Quiz(markdown, **values)


def test_an_authors_markup_stays_text():
    text = CHOICE.replace("Which?", "Is <img src=x> $a<b$? [Go](javascript:alert(1))")
    asked = BeautifulSoup(Quiz(text)._repr_html_(), "html.parser").select(".mb-asked")[
        0
    ]
    assert r"<img src=x> \(a<b\)" in asked.text and not asked.select("img, a")
