"""A YAML file as plain values, with the line of every key."""

import re
from pathlib import Path
from typing import Any

import yaml

from monitor.errors import BadInput

MAX_BYTES = 20_000_000
MAX_VALUES = 1_000_000
MAX_DEPTH = 20

KeyPath = tuple[str | int, ...]
# Only what reads back unchanged is converted. YAML 1.1 would turn 007, 1.10, no and 12:30 into something else.
_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}")
_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,8})\.\d{0,5}[1-9]")
_NO_BREAK_SPACE = re.compile(rb"(?m)^(?: *|[^#\n]*:)\xc2\xa0")  # where YAML needs a real one
_RUN_TOGETHER = re.compile(r"(?i)(password|token)\w*[:=]")  # what follows must not be repeated in an error
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[KeyPath, int] = {}
        self._count = 0
        root = self._parse()
        if not isinstance(root, yaml.MappingNode):
            raise BadInput(f"{path}:1: expected keys such as mqtt and machines. `bearing-monitor init` writes them.")
        self.values: dict[str, Any] = self._convert(root, ())

    def locate(self, keys: KeyPath) -> str:
        """`file:line: key.path`, with the line of the nearest key that is in the file."""
        line = next((self._lines[keys[:n]] for n in range(len(keys), 0, -1) if keys[:n] in self._lines), 1)
        return f"{self.path}:{line}" + (f": {'.'.join(map(str, keys))}" if keys else "")

    def _parse(self) -> yaml.Node | None:
        try:
            with self.path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
            if len(content) > MAX_BYTES:
                raise BadInput(f"{self.path}: a configuration may have at most {MAX_BYTES // 10**6} MB.")
            if pasted := _NO_BREAK_SPACE.search(content):
                line = content.count(b"\n", 0, pasted.start()) + 1
                raise BadInput(f"{self.path}:{line}: a no-break space, as pasted from a page. Type a plain one.")
            return yaml.compose(content, yaml.SafeLoader)
        except OSError as error:
            raise BadInput(f"{self.path}: {error.strerror}.") from error
        except yaml.MarkedYAMLError as error:
            # The parser's own text quotes the line, which may hold a secret.
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            problem = "found a tab; use spaces" if "'\\t'" in str(error.problem) else error.problem
            raise BadInput(f"{self.path}:{line}: not valid YAML: {problem}.") from None
        except yaml.reader.ReaderError as error:
            raise BadInput(f"{self.path}: byte {error.position} is not UTF-8 text. Save the file as UTF-8.") from None
        except RecursionError:
            raise BadInput(f"{self.path}: nested more than {MAX_DEPTH} deep.") from None

    def _convert(self, node: yaml.Node, keys: KeyPath) -> Any:
        self._count += 1
        if self._count > MAX_VALUES or len(keys) > MAX_DEPTH:
            raise BadInput(f"{self.path}: more than {MAX_VALUES:,} values, or nested more than {MAX_DEPTH} deep.")
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(item, (*keys, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, keys)
        text = node.value
        if getattr(node, "style", None):
            return text
        if node.tag.endswith(":null"):
            return None
        if _THOUSANDS.fullmatch(text) and {"rpm", "rate", "range_rpm"} & set(keys[-2:]):
            whole = text.replace(".", "")
            raise BadInput(f"{self.locate(keys)}: {text} could be either of two numbers. Write {whole}, or {text}0.")
        return int(text) if _INTEGER.fullmatch(text) else float(text) if _DECIMAL.fullmatch(text) else text

    def _mapping(self, node: yaml.MappingNode, keys: KeyPath) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise BadInput(f"{self.path}:{key.start_mark.line + 1}: a key must be plain text.")
            if _RUN_TOGETHER.match(key.value):
                raise BadInput(f"{self.path}:{key.start_mark.line + 1}: put a colon and a space after the key.")
            here = (*keys, key.value)
            self._lines[here] = key.start_mark.line + 1
            if key.value in own:
                raise BadInput(f"{self.locate(here)}: given twice; the first would be lost.")
            converted = self._convert(value, here)
            sources = converted if isinstance(converted, list) else [converted]
            if key.value == "<<" and all(isinstance(source, dict) for source in sources):
                for source in sources:
                    merged = source | merged
            else:
                own[key.value] = converted
        return merged | own
