"""Write each lecture's running order into the teaching guide: `make references`."""

import re
from itertools import accumulate
from pathlib import Path

from .._course.course import chapter_number, read_course
from .deck import Slide, read_deck, read_slides

_GUIDE = Path("docs", "teaching.md")
_MARK = "<!-- `make references` writes the rest of this page from the decks. -->\n"


def _table(name: str, slides: list[Slide]) -> str:
    starts = [k for k, slide in enumerate(slides) if slide.opens_part]
    clock = [0.0, *accumulate(slide.minutes for slide in slides)]
    number = chapter_number(f"chapters/{name}")
    rows = [
        f"\n### [{number}. {slides[0].title}](../chapters/slides/{name}.md)\n",
        "| Minutes | Part | Slides | For 50 minutes, cut |\n| --- | --- | --- | --- |",
    ]
    for start, end in zip(starts, [*starts[1:], len(slides)], strict=True):
        cut = [k for k in range(start, end) if slides[k].optional]
        saved = sum(slides[k].minutes for k in cut)
        cuts = f"{', '.join(str(k + 1) for k in cut)} ({saved:g} min)" if cut else ""
        title = re.sub(r"(?<!\\)\|", r"\|", slides[start].title) if start else "Opening"
        times = f"{clock[start]:g} to {clock[end]:g}"
        rows.append(f"| {times} | {title} | {start + 1} to {end} | {cuts} |")
    return "\n".join(rows) + "\n"


def renewed_guide(folder: Path) -> str:
    kept = (folder / _GUIDE).read_text(encoding="utf-8").partition(_MARK)[0]
    tables = (
        _table(Path(file).stem, read_slides(read_deck(folder / file)))
        for file in read_course(folder).decks.values()
    )
    return kept + _MARK + "".join(tables)


if __name__ == "__main__":
    _GUIDE.write_text(renewed_guide(Path()), encoding="utf-8", newline="\n")
