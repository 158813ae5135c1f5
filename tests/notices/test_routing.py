"""Who gets which notice and when: the daemon's own parts and real receivers, on a pretended clock."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from monitor.daemon import drain, notices
from monitor.daemon.drain import Drain
from monitor.records import Concern, Outlook, SensorId
from monitor.store import outbox
from tests.daemon.bench import START
from tests.support import wait_for

HOUR = 3600
BURST = {"mode": "burst"}
LABELS = {"pump": {"area": "Utilities", "criticality": "high"}, "fan": {"area": "Kiln", "criticality": "low"}}


class Plant:
    def __init__(self, bench, receivers, machines=("pump", "fan", "mill")):
        self.bench, self._receivers, self._sensors = bench, receivers, {f"{name}/de": BURST for name in machines}
        self.restart()

    def restart(self):
        bench = self.bench.start(self._sensors, LABELS, notify=self._receivers)
        self.drains = [Drain(output, bench.db, bench.health) for output in bench.outputs]

    def alarm(self, machine, severity="warning", **fields):
        concern, writer = Concern("bearing", severity, "outer_race", "Peaks at BPFO.", **fields), self.bench.writer
        writer.events(writer.engine.book.affirm(SensorId(machine, "de"), concern, self.bench.now, ()))

    def wait(self, seconds, step_s=60.0):
        for _ in range(round(seconds / step_s)):
            self.bench.wait(step_s, step_s)
            for each in self.drains:
                each.send()
                if each._writing:
                    each._writing.result(30)
                each.settle()


@pytest.fixture(autouse=True)
def _pretended_clock(bench, monkeypatch):
    for module in (drain, notices):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: 1 + bench.elapsed_s))


def test_receivers_get_what_their_severity_areas_criticality_and_events_ask_for(bench, hook, receiver):
    filters = {"all": {}, "night": {"severity": "danger", "areas": ["utilities"]}, "key": {"criticality": "medium"}}
    filters["orders"] = {"events": "raised"}
    hook.start()
    plant = Plant(bench, [receiver(f"{hook.url}/{name}", **own) for name, own in filters.items()])
    for machine, severity in (("pump", "warning"), ("fan", "danger"), ("mill", "warning"), ("pump", "danger")):
        plant.alarm(machine, severity)
        plant.wait(60)
    bench.command("ack", "pump")
    bench.command("repaired", "pump", note="New bearing.")
    plant.wait(60)
    told = {name: [title.split("/")[0] for title in hook.titles(name)] for name in filters}
    assert told == {
        "all": ["Warning: pump", "Danger: fan", "Warning: mill", "Danger: pump", "Cleared: pump"],
        "night": ["Danger: pump", "Cleared: pump"],
        "key": ["Warning: pump", "Warning: mill", "Danger: pump", "Cleared: pump"],
        "orders": ["Warning: pump", "Danger: fan", "Warning: mill"],
    }
    assert "cleared by operator" in hook.notices[-1]["message"] and "New bearing." in hook.notices[-1]["message"]


def test_a_silent_gateway_reaches_every_area_behind_it(bench, hook, receiver):
    plant = Plant(bench, [receiver(hook.start().url, areas="Utilities")])
    plant.wait(30 * HOUR, HOUR)
    assert hook.titles() == ["Warning: fan/de, no data from 3 sensors"]


def test_fifty_alarms_in_a_minute_make_a_handful_of_notices_that_name_them_all(bench, hook, mail, receiver):
    machines = [f"M-{number:02}" for number in range(50)]
    orders = receiver(f"{hook.start().url}/orders", fold=False)
    plant = Plant(bench, [receiver(mail.start().url), receiver(f"{hook.url}/people"), orders], machines)
    for machine in machines:
        plant.alarm(machine, "danger" if machine == "M-40" else "warning")
        plant.wait(1.2, 0.6)
    plant.wait(15, 1)
    people = [notice["message"] for notice in hook.notices if notice["path"].endswith("people")]
    for texts in (people, [each.get_content() for each in mail.mails]):
        assert len(texts) <= 5 and all(sum(machine in text for text in texts) == 1 for machine in machines)
        assert texts[-1].startswith("Danger: M-40")
    assert len(hook.titles("orders")) == 50


def test_a_danger_is_repeated_through_restarts_until_it_is_acknowledged(bench, hook, receiver):
    plant = Plant(bench, [receiver(hook.start().url), receiver(f"{hook.url}/never", remind_every=0)])
    plant.alarm("pump", "danger")
    plant.alarm("fan")
    for _ in range(3):
        plant.wait(3 * HOUR, 600)
        plant.restart()
    bench.command("ack", "pump")
    plant.wait(9 * HOUR, 600)
    reminder = "Reminder, danger: pump/de, outer race damage"
    assert hook.titles() == ["2 alarms: 1 danger, 1 warning"] * 2 + [reminder] * 2


def test_a_shelved_alarm_is_quiet_until_its_time_is_up_or_it_gets_worse(bench, hook, receiver):
    plant = Plant(bench, [receiver(hook.start().url)])
    for machine, severity in (("pump", "danger"), ("fan", "warning"), ("mill", "warning")):
        plant.alarm(machine, severity)
        bench.command("shelve", machine, for_s=10 * HOUR)
    plant.wait(60)
    hook.notices.clear()
    bench.writer.events(bench.writer.engine.book.clear((SensorId("mill", "de"), "bearing"), bench.now))
    plant.wait(9 * HOUR, 600)
    assert not hook.notices
    plant.alarm("fan", "danger")
    plant.wait(2 * HOUR, 600)
    assert [title.split("/")[0] for title in hook.titles()] == ["Danger: fan", "Danger: pump"]
    assert "shelving" in hook.notices[-1]["message"]


def test_a_hanging_receiver_delays_no_other(bench, hook, mail, receiver):
    hook.start().answering.clear()
    plant = Plant(bench, [receiver(hook.url), receiver(mail.start().url)])
    plant.alarm("pump")
    for each in plant.drains:
        each.send()
    assert wait_for(lambda: mail.mails, 15) and not hook.notices


def test_a_refusing_receiver_is_a_problem_and_loses_nothing(bench, hook, receiver):
    hook.start().status = 404
    plant = Plant(bench, [receiver(hook.url)])
    plant.alarm("pump")
    plant.wait(600)
    assert "notify 1 (JSON): The service answered with HTTP status 404" in bench.health.summary()
    hook.status = 200
    plant.wait(180)
    assert len(hook.notices) == 1 and not bench.health.summary()


def test_one_wrong_address_does_not_flood_the_others(bench, mail, receiver):
    plant = Plant(bench, [receiver(f"{mail.start().url},gone@plant.example")])
    plant.alarm("pump")
    plant.wait(600)
    assert len(mail.mails) == 1 and "refused some of the addresses" in bench.health.summary()


def test_a_notice_says_how_long_is_left(bench, hook, receiver):
    plant = Plant(bench, [receiver(hook.start().url)])
    plant.alarm("pump")
    (alarm,) = bench.writer.engine.book.latest.values()
    days = {"doubling_s": 9, "danger_in_low_s": 5, "danger_in_s": 12, "danger_in_high_s": 30}
    growing = replace(alarm, time=START + 1, **{name: 86400.0 * count for name, count in days.items()})
    outbox.add(bench.db, bench.outputs[0].name, "events", bench.outputs[0].alarm(growing))
    plant.wait(60)
    (notice,) = hook.notices
    assert "danger in about 12 days (5 days to 30 days)" in notice["message"]
    assert "doubles about every 9 days" in notice["message"]


def test_a_warning_that_becomes_urgent_is_told_once_more(bench, hook, receiver):
    plant = Plant(bench, [receiver(hook.start().url)])
    for days in (None, 40, 20, 5, None, 9, 3, 1):
        times_s = [days * 24 * HOUR * share for share in (1, 1, 2, 4)] if days else []
        plant.alarm("pump", outlook=Outlook(*times_s))
        plant.wait(60)
        plant.restart()
    assert [title.split(":")[0] for title in hook.titles()] == ["Warning", "Urgent warning"]
    assert "Danger may come in 5 days. Get a bearing now" in hook.notices[-1]["message"]
