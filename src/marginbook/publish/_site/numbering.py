"""Number each chapter by its file name, so that Theorem 7.1 never changes its name."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.environment.collectors.toctree import TocTreeCollector

from .._course.course import chapter_number


def _count_remarks(app: Sphinx, config: Config) -> None:
    # A course copied from release 0.1.0 does not say how remarks are numbered.
    if counts := getattr(config, "prf_realtyp_to_countertyp", None):
        counts.setdefault("remark", "theorem")


def _renumber(app: Sphinx, env: BuildEnvironment) -> list[str]:
    renumbered = []
    for docname, sections in env.toc_secnumbers.items():
        chapter: Any = chapter_number(docname)  # Sphinx's types allow no letter
        if chapter is None:
            continue
        for anchor, number in sections.items():
            sections[anchor] = (chapter, *number[1:]) if number else number
        for node in [env.titles[docname], *env.tocs[docname].findall(nodes.reference)]:
            if node.get("secnumber"):
                node["secnumber"] = [chapter, *node["secnumber"][1:]]
        renumbered.append(docname)
    TocTreeCollector().assign_figure_numbers(env)
    return renumbered


def connect(app: Sphinx) -> None:
    app.connect("config-inited", _count_remarks)
    app.connect("env-get-updated", _renumber, priority=900)  # after Sphinx's own pass
