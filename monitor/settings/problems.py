"""What the schema finds wrong, in plain words. A secret typed in the wrong place is never repeated."""

import difflib
import re
from functools import cache

from pydantic_core import ErrorDetails

from monitor.settings.base import Section

_KEY = re.compile(r"[^\W\d][\w.-]*")
_EXAMPLES = {"speed": "{rpm: 1480}", "payload": "{format: binary}", "mqtt": "{host: localhost}"}
_NUMBER_WITH_UNIT = re.compile(r"[-+\d.,' ]{1,15}[^\W\d]{0,4}(/\w{1,3})?")


def explain(problem: ErrorDetails) -> str:
    match problem["type"]:
        case "extra_forbidden":
            return _explain_key(str(problem["loc"][-1]), has_value=problem["input"] not in (None, {}))
        case "missing":
            return "this key is required."
        case "model_type" | "dict_type":
            if example := _EXAMPLES.get(str(problem["loc"][-1] if problem["loc"] else "")):
                return f"expected `key: value` pairs here, such as {example}."
            return "expected `key: value` pairs here, with a space after each colon."
        case "value_error":
            return problem["msg"].removeprefix("Value error, ")
        case "float_parsing" | "int_parsing":
            given = repr(problem["input"]) if _NUMBER_WITH_UNIT.fullmatch(str(problem["input"])) else "this"
            return f"{given} is not a plain number. Write it like 12000 or 0.5, with no unit or comma."
        case _:
            return f"{problem['msg']}."


def safe_to_show(problem: ErrorDetails) -> tuple[str | int, ...]:
    """The keys that lead to the problem. YAML takes stray text for a key, as in `{password = x}`."""
    keys = tuple(key for key in problem["loc"] if key != "[key]")
    if problem["type"] == "extra_forbidden" and (problem["input"] in (None, {}) or not _KEY.fullmatch(str(keys[-1]))):
        return keys[:-1]
    return keys


def _explain_key(key: str, has_value: bool) -> str:
    if key.isdecimal():
        return "a comma ends a value here. Write numbers like 1725 or 7.94."
    close = difflib.get_close_matches(key.lower(), known_keys(), n=1)
    if close == [key]:
        return "this key does not belong here. Check its indentation."
    if not has_value and not _KEY.fullmatch(key):
        return "put a colon and a space after each key. Inside braces a comma ends a value, so write a list as [A, B]."
    return "unknown key." + (f" Did you mean {close[0]}?" if close else "")


@cache
def known_keys(section: type[Section] = Section) -> set[str]:
    return set(section.model_fields).union(*map(known_keys, section.__subclasses__()))
