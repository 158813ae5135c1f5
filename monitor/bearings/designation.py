"""What a designation tells, as people type it: the type, the bore and outside diameter, and the internal design."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace

from monitor.bearings.dimensions import OUTSIDE_MM
from monitor.bearings.housed_units import ball_set_of
from monitor.bearings.series import SERIES, BearingSeries
from monitor.errors import BadInput

_LONGEST = 80
_MAKERS = re.compile(
    r"(?<![A-Z])(SKF|FAG|INA|SCHAEFFLER|NSK|RHP|NTN|SNR|KOYO|JTEKT|NACHI|TIMKEN|FAFNIR|TORRINGTON|MRC|NKE|ZKL|URB|FLT"
    r"|ZWZ|HRB|LYC|C&U|KBC|NBC|NMB|EZO|IKO|GMN|BARDEN|STEYR|FYH|ASAHI|DODGE|REXNORD|SEALMASTER|LDK|PEER|EXPLORER)"
)
# Where a motor's nameplate says that the bearing sits: the drive end, the other end, or the A or B side.
_POSITION = re.compile(r"^\s*(?:(?:[NO]\.?)?D\.?E|[AB]S(?!2[ -]?2[23]\d\d))(?![A-Z])[\s:=._-]*", re.IGNORECASE)
# A pair, and makers' marks for the steel, a flange, a coating or a precision range.
_MARKS = re.compile(r"(BEARING ?|[2-4] ?X ?|E2[. -]?|4T[ -]?|(HR|SS|ET|EC|AC|TM|HCB|XCB|[WSFBE])[ -]?(?=\d))+")
_BASIC = re.compile(r"([A-Z]*)[ .-]?(\d+)(.*)")
_ISO_355 = re.compile(r"T([2-7])([B-G])[B-E] ?(\d{3})(?!\d)")
# The middle of each class in ISO 355: the contact angle, and the outside diameter over bore ** 0.77.
_ISO_355_ANGLES = {"2": 12.0, "3": 15.0, "4": 17.5, "5": 21.0, "6": 25.0, "7": 28.5}
_ISO_355_DIAMETERS = {"B": 3.6, "C": 4.1, "D": 4.55, "E": 4.85, "F": 5.3, "G": 6.3}
_THRUST = re.compile(r"(5[1-4]|29|8[19])\d{3}")
_SMALL_BORES_MM = {"00": 10, "01": 12, "02": 15, "03": 17}
# A to E straight after the number name another internal design, but for these clearances and seals.
_DESIGN = re.compile(r"(?!C[0-5NM]|DD?U|DDW?\b|EE\b|D[BFT]\b)[A-E][A-Z\d]*")
_ANGLES = {
    "angular-contact ball": {"AC": 25.0, "A5": 25.0, "A": 30.0, "B": 40.0, "C": 15.0, "E": 25.0},
    "tapered roller": {"B": 20.0, "C": 20.0, "D": 29.0},
}


@dataclass(frozen=True)
class Designation:
    name: str  # without the maker, seals, cage or clearance
    series: BearingSeries
    bore_mm: float  # of a housed unit, those of the bearing whose balls it has
    outside_mm: float
    design: str = ""  # a suffix that may change the elements, such as the E of NU 309 E

    def is_like(self, known: "Designation") -> bool:
        """Whether it has the same elements. NU, NJ and N differ only in their ribs."""
        same_design = self.design.startswith(known.design) if known.design else not self.design
        return same_design and (self.series, self.size) == (known.series, known.size)

    @property
    def size(self) -> str:
        return self.name.split()[-1]


def without_position(text: str) -> str:
    return _POSITION.sub("", text)


def parse_designation(text: str) -> Designation:
    """The error says why, in words that follow the designation: `"6025" has ...`."""
    plain = re.sub(r"[\s_]+", " ", re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", text)))
    plain = _MAKERS.sub(" ", without_position(plain).upper().replace("×", "X")).strip(" -*()")
    if len(plain) > _LONGEST or not re.fullmatch(r"[A-Z\d ./+*(),-]+", plain):
        raise BadInput("is not a bearing's designation, such as 6313 or NU 309 ECP.")
    if marks := _MARKS.match(plain):
        plain = plain[marks.end() :]
    plain = re.sub(r"^BS2[ -]?(?=2[23])", "2", plain)  # sealed spherical roller bearings: BS2-2212 is a 22212
    try:
        found, suffix = _read(plain)
    except BadInput as error:
        try:  # spaces or dashes inside the number: 22 212
            found, suffix = _read(re.sub(r"^([A-Z ]*\d{1,3})[ .-](?=\d\d)", r"\1", plain))
        except BadInput:
            hint = " Is the letter O meant as a zero?" * bool(re.match(r"[A-Z ]*\d+O", plain))
            raise BadInput(f"{error}{hint}") from None
    if second := re.search(r"(?<![A-Z\d.])(N[UJP]* ?\d{3,4}|QJ ?\d{3}|[1-7]\d{3,}|6[02]\d)(?!\d)", suffix):
        raise BadInput(f"seems to hold a second number, {second[0]}. Give two bearings as a list, or join them with +.")
    return found


def _read(text: str) -> tuple[Designation, str]:
    if unit := ball_set_of(text):
        name, diameter_series, bore_mm = unit
        series = BearingSeries("deep-groove ball", "housed deep-groove ball", (bore_mm, bore_mm))
        spaced = re.sub(r"[ -]?(X?\d+)$", r" \1", name)
        return Designation(spaced, series, bore_mm, OUTSIDE_MM[diameter_series][bore_mm]), text[len(name) :]
    if (tapered := _ISO_355.match(text)) and (bore_mm := int(tapered[3])) >= 15:
        series = replace(SERIES["", "302"], angle_deg=_ISO_355_ANGLES[tapered[1]])
        outside_mm = round(_ISO_355_DIAMETERS[tapered[2]] * bore_mm**0.77)
        if outside_mm > 1.15 * bore_mm:
            return Designation(tapered[0].replace(" ", ""), series, bore_mm, outside_mm), text[tapered.end() :]
    if not (basic := _BASIC.fullmatch(text)):
        raise BadInput("is not a bearing's designation, such as 6313 or NU 309 ECP.")
    letters, digits, suffix = basic.groups()
    if (bore := re.match(r"/(\d+)", suffix)) and (letters, digits) in SERIES:
        with suppress(BadInput):  # 62/22, but not 623/2Z
            return _sized(letters, digits, int(bore[1]), digits + bore[0], suffix[bore.end() :])
    if digits.endswith("2") and re.match("R[SZ]|Z(?!Z)", suffix):
        return _with_seals_run_together(letters, digits, suffix)
    return _coded(letters, digits, suffix)


def _with_seals_run_together(letters: str, digits: str, suffix: str) -> tuple[Designation, str]:
    """The 2 of 62052RS belongs to the seals, and that of 6202RS to the number."""
    readings = []
    for number, rest in ((digits, suffix), (digits[:-1], f"2{suffix}")):
        with suppress(BadInput):
            readings.append(_coded(letters, number, rest))
    if len(readings) > 1:
        raise BadInput(f"could be {digits}-{suffix} or {digits[:-1]}-2{suffix}. Write it with the dash.")
    return readings[0] if readings else _coded(letters, digits, suffix)


def _coded(letters: str, digits: str, suffix: str) -> tuple[Designation, str]:
    if not letters and len(digits) == 3 and ("", digits[:2]) in SERIES:  # the last digit is the bore
        return _sized(letters, digits[:2], int(digits[2]), digits, suffix)
    if (letters, digits[:-2]) in SERIES:
        return _sized(letters, digits[:-2], _SMALL_BORES_MM.get(digits[-2:], 5 * int(digits[-2:])), digits, suffix)
    if not letters and _THRUST.fullmatch(digits):
        raise BadInput("is a thrust bearing, whose geometry cannot be estimated.")
    if letters not in {prefix for prefix, _ in SERIES}:
        raise BadInput(f"starts with {letters}, and with that number it is no known maker, type or housed unit.")
    raise BadInput("is in no ISO series of radial ball or roller bearings. Check the number.")


def _sized(letters: str, number: str, bore_mm: int, digits: str, suffix: str) -> tuple[Designation, str]:
    series = SERIES[letters, number]
    outside_mm = OUTSIDE_MM[number[-1]].get(bore_mm)
    if not outside_mm or not series.bores_mm[0] <= bore_mm <= series.bores_mm[1]:
        raise BadInput(f"would have a bore of {bore_mm} mm, which series {letters}{number} lacks. Check the number.")
    mark = _DESIGN.match(suffix.lstrip(" .-"))
    design = mark[0] if mark else ""
    angles = {} if letters or number == "313" else _ANGLES.get(series.type, {})
    if angle_deg := next((angle for start, angle in angles.items() if design.startswith(start)), None):
        series = replace(series, angle_deg=angle_deg)
    return Designation(f"{letters} {digits}".strip(), series, bore_mm, outside_mm, design), suffix
