"""Everything that stops a table from loading, and the options that get past it."""

from typing import Any

import numpy as np
import pandas as pd

from ._cells import Column, as_text, quote
from ._values import MOST_CATEGORIES, Survey, as_label, find_class

_MOST_LISTED = 40


def _gap(survey: Survey, advice: str) -> str:
    column, i, count = survey.column, int(survey.gaps.argmax()), int(survey.gaps.sum())
    where = column.holds(i) if column.cells[i] else f"{column.at(i)} is empty"
    more = f" The column has {count} gaps." * (count > 1)
    return f"A value is missing: {where}.{more} {advice}"


def _words(survey: Survey) -> str:
    problem = f"A feature must be a number, but {survey.column.holds(survey.words[0])}."
    if survey.categorical:
        advice = "If these are categories, pass encode=True."
    elif len(survey.words) < survey.kinds.total():
        advice = f"Correct such cells ({len(survey.words)}), or ignore the column."
    else:
        advice = f"With over {MOST_CATEGORIES} categories, it can only be ignored."
    return f"{problem} {advice}"


def _classes(column: Column, labels: "pd.Series[Any]", positive: object) -> str:
    ranked = list(labels.value_counts().index)
    if len(ranked) < 2:
        return (
            (
                f"Column {quote(column.name)} has only one class, {quote(ranked[0])}. "
                "Add rows of a second class, or choose another target=."
            )
            if ranked
            else "No row is left to use."
        )
    if (
        find_class(positive, labels) is not None
        if positive is not None
        else len(ranked) == 2
    ):
        return ""
    # A slip of the keyboard is rare, so the rarest class is always among those shown.
    shown = ", ".join(
        f"{quote(label)} (first in row {column.rows[int((labels == label).idxmax())]})"
        for label in ranked[:-1][:3] + ranked[-1:]
    ) + " and others" * (len(ranked) > 4)
    if positive is not None:
        return f"positive={quote(str(positive))} is not among the classes: {shown}."
    return (
        f"Column {quote(column.name)} has {len(ranked)} classes, not two: {shown}. "
        "Correct any that differ in spelling or capitals, or name one with positive=."
    )


def list_problems(
    features: list[Survey],
    label: Survey,
    labels: "pd.Series[Any]",
    options: dict[str, Any],
) -> list[str]:
    """`labels` are those of the rows that these options keep."""
    problems, refusing = [], options["missing"] == "refuse"
    for survey in features:
        if not survey.column.name:
            i = next(i for i, cell in enumerate(survey.column.cells) if cell != "")
            problems.append(
                f"Column {survey.column.letter} has no name, but holds "
                f"{quote(survey.column.cells[i])} in row {survey.column.rows[i]}."
            )
            continue
        if survey.words and not (options["encode"] and survey.categorical):
            problems.append(_words(survey))
        if survey.gaps.any() and (refusing or survey.gaps.all()):
            problems.append(_gap(survey, "Fill it in, or leave out the row or column."))
    if label.gaps.any() and refusing:
        problems.append(
            _gap(label, "Fill it in or, if it names a class, rename the class.")
        )
    return [
        *problems,
        *filter(None, [_classes(label.column, labels, options["positive"])]),
    ]


def remedy(
    features: list[Survey],
    label: Survey,
    labels: "pd.Series[Any]",
    options: dict[str, Any],
) -> dict[str, Any] | None:
    """The options that keep the most cells, if any leave a feature and two classes."""

    def usable(survey: Survey) -> bool:
        names = len(survey.kinds) == survey.kinds.total() > 2  # each row has its own
        encodable = survey.categorical and (options["encode"] or not names)
        return bool(
            survey.column.name
            and not survey.gaps.all()
            and (encodable or not survey.words)
        )

    # Try leaving out no column, then the one with the most gaps, and so on.
    ranked, complete = (
        sorted(filter(usable, features), key=lambda s: s.gaps.sum()),
        ~label.gaps,
    )
    best: tuple[int, int, Any] = (0, 0, None)
    for count, survey in enumerate(ranked, start=1):
        complete = complete & (~survey.gaps | (options["missing"] == "keep"))
        if count * complete.sum() >= best[0] and labels[complete].nunique() > 1:
            best = count * complete.sum(), count, complete
    _, count, complete = best
    if not count:
        return None
    kept, labels = {id(survey) for survey in ranked[:count]}, labels[complete]
    dropped = (survey.column for survey in features if id(survey) not in kept)
    changes: dict[str, Any] = {
        "ignore": [
            *options["ignore"],
            *dict.fromkeys(column.key for column in dropped),
        ],
        "encode": any(survey.words for survey in ranked[:count]),
    }
    if not np.all(complete) and options["missing"] == "refuse":
        changes["missing"] = "drop"
    if _classes(label.column, labels, options["positive"]):
        changes["positive"] = as_label(labels.mode()[0])
        if len(as_text(labels.mode()[0])) > 40:
            return None
    return options | changes


def refusal(problems: list[str], call: str) -> ValueError:
    more = [f"And {len(problems) - _MOST_LISTED} more."] * (
        len(problems) > _MOST_LISTED
    )
    lines = [f"- {problem}" for problem in problems[:_MOST_LISTED]] + more
    ending = ["This call works, and keeps the most data:", call]
    return ValueError(
        "\n".join(["The table cannot be loaded yet.", *lines, *ending * bool(call)])
    )
