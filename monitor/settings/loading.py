"""From a file to Settings, or to errors that give file, line and key."""

import difflib
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from monitor.errors import BadInput
from monitor.settings.base import Section
from monitor.settings.document import Document
from monitor.settings.root import Settings

_MOST_ERRORS = 20
_NAMED_ENTRIES = ("machines", "sensors")


def load_settings(path: Path | str) -> Settings:
    document = Document(Path(path))
    folder = document.path.absolute().parent
    values = _without_blanks(document.values)
    # /etc is read-only to the service, and systemd provides this folder.
    values.setdefault("state_dir", "/var/lib/bearing-monitor" if folder.is_relative_to("/etc") else "state")
    context: dict[str, Any] = {"folder": folder}
    if isinstance(values.get("catalogue"), str):
        from monitor.bearings.site_catalogue import read_catalogue

        try:
            context["catalogue"] = read_catalogue(folder / Path(values["catalogue"]).expanduser())
        except (BadInput, OSError) as error:
            raise BadInput(f"{document.locate(('catalogue',))}: {error}") from error
    try:
        return Settings.model_validate(values, context=context)
    except ValidationError as error:
        lines = [
            f"{document.locate(tuple(key for key in problem['loc'] if key != '[key]'))}: {_explain(problem)}"
            for problem in error.errors()[:_MOST_ERRORS]
        ]
        raise BadInput("\n".join(lines)) from None


def _without_blanks(value: Any, named: bool = False) -> Any:
    """A key with nothing after it takes its default. A blank name or unknown key stays, to be reported."""
    if not isinstance(value, dict):
        return value
    return {
        key: _without_blanks({} if item is None else item, not named and key in _NAMED_ENTRIES)
        for key, item in value.items()
        if named or item is not None or key not in _known_keys(Section)
    }


def _explain(problem: ErrorDetails) -> str:
    match problem["type"]:
        case "extra_forbidden":
            key = str(problem["loc"][-1])
            close = difflib.get_close_matches(key.lower(), _known_keys(Section), n=1)
            if key.isdecimal():
                return "a comma ends a value here. Write numbers like 1725 or 7.94."
            if close == [key]:
                return "this key does not belong here. Check its indentation."
            return "unknown key." + (f" Did you mean {close[0]}?" if close else "")
        case "missing":
            return "this key is required."
        case "model_type" | "dict_type":
            return "expected `key: value` pairs here, with a space after each colon."
        case "value_error":
            return problem["msg"].removeprefix("Value error, ")
        case "float_parsing" | "int_parsing":
            return f"{problem['input']!r} is not a plain number. Write it like 12000 or 0.5, with no unit or comma."
        case _:
            return f"{problem['msg']}."


@cache
def _known_keys(section: type[Section]) -> set[str]:
    return set(section.model_fields).union(*map(_known_keys, section.__subclasses__()))
