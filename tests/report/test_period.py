import shlex
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from monitor.records import SensorId, Verdict
from monitor.store.lapses import Lapses
from tests.notices.receivers import MailServer
from tests.report.reading import Page
from tests.report.stores import HEALTHY, damaged, simulated_plant
from tests.support import run_here

UNIT = Path(__file__).parents[2] / "systemd/bearing-monitor-report.service"
NAMES = "quiet", "soon", "later", "critical", "<b>failing", "mended", "silent", "suspect"
QUIET, SOON, LATER, CRITICAL, FAILING, MENDED, SILENT, SUSPECT = SENSORS = [SensorId(name, "de") for name in NAMES]


@pytest.fixture
def mail():
    with closing(MailServer().start()) as server:
        yield server


@pytest.fixture
def plant(tmp_path, mail):
    labels = dict.fromkeys(SENSORS) | {CRITICAL: {"criticality": "high"}, FAILING: {"criticality": "low"}}
    (tmp_path / "mail.url").write_text(mail.url)
    with simulated_plant(tmp_path, labels, notify=[{"url_file": "mail.url"}]) as plant:
        for days in np.arange(10, -0.1, -0.5):
            plant.reading(QUIET, days)
            plant.reading(SILENT, days)
            plant.reading(SOON, days, damaged(days_left=5), 2 ** (7 - days / 2))
            plant.reading(LATER, days, damaged(days_left=50), 5)
            plant.reading(CRITICAL, days, damaged(days_left=90), 5)
            plant.reading(FAILING, days, damaged("danger"), 40)
            plant.reading(MENDED, days, *((damaged(), 10) if days > 3.2 else (HEALTHY, 1)))
            plant.reading(SUSPECT, days, HEALTHY if days > 2 else Verdict("watch", None, "New peaks.", "cage"))
        for sensor, days in ((SOON, 20), (LATER, 20), (CRITICAL, 2), (FAILING, 30), (MENDED, 9)):
            plant.alarm(sensor, days)
        plant.alarm(FAILING, 1, "escalated", "danger")
        plant.alarm(MENDED, 3.2, "cleared", by="Kim")
        plant.repaired(MENDED, 3.2, note="<i>Pitted")
        lapses = Lapses(plant.db, plant.now)
        for start, end in ((8, 6.5), (3, 2.75)):  # half a day of the first is in the week
            lapses.follow(SILENT, Verdict("no_data", None, "Nothing arrives."), plant.when(start))
            lapses.follow(SILENT, HEALTHY, plant.when(end))
        yield plant


def listed(page, section):
    """The sensors that a section names, in order."""
    rest = page.texts[page.texts.index(("h2", section)) + 1 :]
    texts = [text for _, text in rest[: [*(tag for tag, _ in rest), "h2"].index("h2")]]
    return [sensor for text in texts for sensor in SENSORS if text == str(sensor)]


def test_the_week_says_what_changed_what_to_do_first_and_what_was_not_protected(plant, tmp_path):
    run_here("report", "-c", plant.config, "--from", "7d", "-o", tmp_path / "week.html")
    page = Page(tmp_path / "week.html")
    assert "<script" not in (tmp_path / "week.html").read_text()
    assert page.within("th")[4:9] == [FAILING.machine, "critical", "soon", "later", "suspect"]
    assert listed(page, "What to do next") == [FAILING, CRITICAL, SOON, LATER, SUSPECT]
    assert set(listed(page, "New")) == {CRITICAL, SUSPECT}
    assert listed(page, "Worse") == [FAILING, SOON]
    assert (
        listed(page, "Repaired") == [MENDED]
        and "Found: outer race. <i>Pitted. Its state afterwards was healthy" in page.text
    )
    assert listed(page, "Not protected") == [SILENT] and "18 h, in 2 spells" in page.within("td")


def test_a_machines_level_is_that_of_the_sensor_that_was_worst_though_it_is_repaired(tmp_path):
    motor, pump = SensorId("set", "motor"), SensorId("set", "pump")
    with simulated_plant(tmp_path, {motor: {}, pump: {}}) as plant:
        for days in range(6, -1, -1):
            plant.reading(motor, days)
            plant.reading(pump, days, *((damaged(), 10) if days > 2 else (HEALTHY, 1)))
        run_here("report", "-c", plant.config, "--from", "7d", "-o", tmp_path / "week.html")
    page = (tmp_path / "week.html").read_text()
    assert " at pump</title>" in page and " at motor</title>" not in page


def test_an_earlier_period_has_only_its_own_events(plant, tmp_path):
    run_here("report", "-c", plant.config, "--from", "25d", "--to", "8.5d", "-o", tmp_path / "then.html")
    page = Page(tmp_path / "then.html")
    assert set(listed(page, "New")) == {SOON, LATER, MENDED}
    assert listed(page, "Repaired") == listed(page, "Not protected") == []


def test_the_timers_command_writes_the_week_and_mails_it(plant, mail, tmp_path):
    line = UNIT.read_text().replace("\\\n", "").partition("ExecStart=")[2].splitlines()[0]
    run_here(*shlex.split(line.replace("/etc/bearing-monitor", str(tmp_path)).replace("%S", str(tmp_path)))[2:])
    (written,), (sent,) = tmp_path.glob("bearing-monitor/reports/week-20*.html"), mail.mails
    assert [part.get_payload(decode=True) for part in sent.walk() if part.get_filename()] == [written.read_bytes()]
    assert "2 new, 2 worse, 1 repaired" in sent.get_body(("plain", "html")).get_content()


@pytest.mark.parametrize(
    ("options", "said"), [("--to 1d", "Add --from"), ("--send", "Add --from"), ("--from 2999-01-01", "future")]
)
def test_a_period_that_makes_no_sense_is_refused(tmp_path, options, said):
    with simulated_plant(tmp_path, {QUIET: {}}) as plant:
        assert said in run_here("report", "-c", plant.config, *options.split(), "-o", tmp_path / "a.html", status=2)


def test_three_hundred_sensors_in_trouble_are_under_10_mb(tmp_path):
    sensors = [SensorId(f"pump-{number}", "drive-end") for number in range(300)]
    with simulated_plant(tmp_path, dict.fromkeys(sensors)) as plant:
        for sensor in sensors:
            plant.alarm(sensor, 5)
            for days in (6, 3, 0):
                plant.reading(sensor, days, damaged(days_left=9), spectra=False)
        run_here("report", "-c", plant.config, "--from", "7d", "-o", tmp_path / "week.html")
    assert (tmp_path / "week.html").stat().st_size < 10e6
    assert Page(tmp_path / "week.html").fact("To do") == "300"
