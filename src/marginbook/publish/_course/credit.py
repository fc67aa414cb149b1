"""The licence lets anyone retitle the book, so long as the original is credited."""

_TITLE, _AUTHOR = "From Margins to Attention", "The marginbook contributors"


def credit(title: object, author: object) -> str:
    if (title, author) == (_TITLE, _AUTHOR):
        return ""
    return (
        f"Adapted from {_TITLE}, © 2026 {_AUTHOR}, under CC BY 4.0 "
        "(creativecommons.org/licenses/by/4.0)."
    )
