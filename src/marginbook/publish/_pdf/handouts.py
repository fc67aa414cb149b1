"""Print each lecture as a handout, with a page for each slide."""

from pathlib import Path

from .._course.course import DECKS, read_course
from .._course.folder import CourseError
from .printing import chromium_page


def write_handouts(folder: Path) -> list[Path]:
    """Print the decks in `folder/_build/html` into `folder/_build/handouts`."""
    build, written = folder.resolve() / "_build", []
    course = read_course(folder)
    names = [Path(file).stem for file in course.decks.values()]
    for source in (folder / DECKS).glob("*.md"):
        if source.stem not in names:  # its chapter has been dropped
            (build / "handouts" / f"{source.stem}.pdf").unlink(missing_ok=True)
    with chromium_page() as page:
        for deck in (build / "html" / "slides" / f"{name}.html" for name in names):
            page.goto(f"{deck.as_uri()}?print-pdf", timeout=0)
            page.wait_for_selector(".pdf-page", state="attached", timeout=120_000)
            if faults := page.locator("mjx-merror").all_text_contents():
                raise CourseError(
                    f"the handout of {deck.stem} has a broken formula: {faults[0]}"
                )
            # These would point into the author's own disk.
            links = page.locator("a[href^='../']")
            links.evaluate_all("(all) => all.forEach((a) => a.removeAttribute('href'))")
            target = build / "handouts" / f"{deck.stem}.pdf"
            target.parent.mkdir(exist_ok=True)
            target.write_bytes(
                page.pdf(prefer_css_page_size=True, print_background=True)
            )
            written.append(target)
    return written
