import pytest

from monitor.errors import BadInput
from monitor.tables import parse_number


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("7,94", 7.94),
        ("0,398", 0.398),
        ("1.234", 1.234),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1 234", 1234),
        ("−2e3", -2000),
    ],
)
def test_numbers_as_people_write_them(text, number):
    assert parse_number(text) == number


def test_ambiguous_number_is_not_guessed():
    with pytest.raises(BadInput, match=r"could be 1797 or 1\.797"):
        parse_number("1,797")
    assert (parse_number("1,797", grouped=True), parse_number("1,797", grouped=False)) == (1797, 1.797)
