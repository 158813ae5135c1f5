"""Checks a dashboard against a JSON Schema made from Grafana's own type definitions."""

import hashlib
import json
import shutil
import subprocess
from functools import cache
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

from jsonschema import Draft7Validator

from tests.support import require

GRAFANA = "12.3.3"
PANEL_TYPES = {"stat", "table", "timeseries", "state-timeline"}  # the schema takes any text for a type
UNITS = {"accG", "dateTimeFromNow", "decmbytes", "none", "percentunit", "rotrpm", "s", "short"}  # and for a unit

_PACKAGES = (f"@grafana/schema@{GRAFANA}", "ts-json-schema-generator@2.4.0", "typescript@5.9.3")
_TYPES = Path(__file__).with_name("types.ts")
_CACHE = Path(__file__).parents[2] / ".grafana_cache"


@cache
def _validator():
    key = hashlib.sha256(repr(_PACKAGES).encode() + _TYPES.read_bytes()).hexdigest()[:16]
    if not (path := _CACHE / f"schema-{key}.json").exists():
        _generate(path)
    return Draft7Validator(json.loads(path.read_text()))


def _generate(path):
    require(shutil.which("npm"), "npm is not installed, and Grafana's schema comes from it")
    _CACHE.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=_CACHE) as folder:
        shutil.copy(_TYPES, folder)
        install = ["npm", "install", "--prefix", ".", "--no-package-lock", "--ignore-scripts", "--no-audit", *_PACKAGES]
        generate = "node_modules/.bin/ts-json-schema-generator -p types.ts -t Parts -e none -j none -o schema.json"
        for command in (install, [*generate.split(), "--no-type-check"]):
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=240)
            assert done.returncode == 0, done.stdout + done.stderr
        Path(folder, "schema.json").replace(path)


def _errors(part, value):
    found = _validator().iter_errors({part: value})
    return [f"{error.json_path}: {error.message[:200]}" for error in found if error.path]


def mistakes(dashboard):
    found = _errors("dashboard", dashboard)
    for panel in dashboard["panels"]:
        if panel["type"] not in PANEL_TYPES:
            found.append(f"panel type {panel['type']}")
            continue
        found += _errors(f"{panel['type']} options", panel["options"])
        for field in (panel["fieldConfig"]["defaults"], *map(_as_field, panel["fieldConfig"]["overrides"])):
            found += _errors("field", field) + _errors(f"{panel['type']} custom", field.get("custom", {}))
            if (unit := field.get("unit", "none")) not in UNITS and not unit.startswith("suffix:"):
                found.append(f"unit {unit}")
    for one, other in combinations(dashboard["panels"], 2):
        if one["id"] == other["id"] or _cells(**one["gridPos"]) & _cells(**other["gridPos"]):
            found.append(f"{one['title']} and {other['title']} share an id or a place")
    return found


def _as_field(override):
    values = {item["id"]: item["value"] for item in override["properties"]}
    custom = {name.removeprefix("custom."): values.pop(name) for name in list(values) if name.startswith("custom.")}
    return values | {"custom": custom}


def _cells(x, y, w, h):
    return {(column, row) for column in range(x, x + w) for row in range(y, y + h)}
