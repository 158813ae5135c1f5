"""A report's parts, and the one self-contained HTML file that they make."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from monitor.errors import BadInput
from monitor.records import StateName
from monitor.report.words import STATE_COLOURS
from monitor.training.summary import Table


@dataclass(frozen=True)
class Banner:
    state: StateName
    heading: str
    reason: str
    advice: str


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str  # how to read it
    svg: str


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    parts: Sequence[Picture | Table] = ()


@dataclass(frozen=True)
class Chapter:
    """All about one sensor, or one model."""

    title: str
    banners: Sequence[Banner] = ()
    facts: Sequence[tuple[str, str]] = ()
    notes: Sequence[str] = ()
    sections: Sequence[Section] = ()


@dataclass(frozen=True)
class Summary:
    """A sensor's line in a report on several."""

    name: str
    banners: Sequence[Banner]


def check_destination(path: Path) -> None:
    """For before the slow work. A slip of the hand must not replace a recording or a configuration."""
    if path.is_dir() or path.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"{path} cannot be the report: name a file that ends in .html.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise BadInput(f"{path} cannot be the report: cannot write in {folder}.")


def write_page(
    path: Path, kind: str, title: str, chapters: Sequence[Chapter], summaries: Sequence[Summary] = (), lead: str = ""
) -> None:
    check_destination(path)
    templates = Environment(
        loader=PackageLoader("monitor.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    html = templates.get_template("page.html").render(
        kind=kind,
        title=title,
        lead=lead,
        summaries=summaries,
        chapters=chapters,
        anchors={chapter.title: f"part-{number}" for number, chapter in enumerate(chapters, 1)},
        colours=STATE_COLOURS,
        version=version("bearing-monitor"),
        written=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(html, "utf-8", "backslashreplace")
