"""Through the real daemon and the real commands."""

import base64
import json

import pytest
import yaml

from monitor.errors import BadInput, Failure
from monitor.notices.sending import send_report
from monitor.settings.loading import load_settings
from tests.daemon.harness import T0, Daemon, one_pump
from tests.daemon.signals import BURST, send_burst
from tests.notices.receivers import SECRET
from tests.support import cli, run_here, wait_for

HOSTILE = '<img src=x onerror=alert(1)> & "泵"\r\nBcc: thief@example.org'


def test_an_alarm_raised_while_the_receivers_are_down_arrives_once_after_a_kill(tmp_path, broker, hook, mail, receiver):
    machines = one_pump(**BURST)
    machines["pump"] |= {"description": HOSTILE, "area": "Utilities", "criticality": "high"}
    with Daemon(tmp_path, broker, machines, notify=[receiver(mail.url), receiver(hook.url)]) as daemon:
        for hour in range(3):
            send_burst(daemon.peer, T0 + 3600 * hour, 3.0)
        alarm = wait_for(daemon.peer.alarms)[0]
        wait_for(lambda: daemon.log.count("cannot be reached") >= 2)
        daemon.kill()
        daemon.settings["notify"].reverse()
        daemon.write()
        daemon.start()
        wait_for(lambda: daemon.log.count("cannot be reached") >= 4)
        hook.start()
        (posted,) = wait_for(lambda: hook.notices)
        mail.start()
        wait_for(lambda: mail.mails)
        daemon.stop()
        status = daemon.peer.status()
    (mailed,) = mail.mails
    assert len(hook.notices) == 1 and [size for name, size in status.items() if "outbox_notify" in name] == [0, 0]
    assert mailed["Subject"] == posted["title"] == f"{alarm['severity'].title()}: pump/drive-end, outer race damage"
    for text in (mailed.get_content(), posted["message"]):
        assert all(
            part in text for part in ("<img src=x", "泵", "Utilities", "high criticality", "What to do", alarm["id"])
        )
    assert mailed.get_content_type() == "text/plain" and not mailed["Bcc"]
    assert SECRET not in daemon.log + json.dumps(daemon.peer.heard)
    assert SECRET.encode() not in b"".join(path.read_bytes() for path in daemon.state_dir.glob("store.sqlite*"))


@pytest.fixture
def config(tmp_path):
    def write(*receivers):
        machines = one_pump()
        machines["pump"]["area"] = "Utilities"
        (tmp_path / "config.yaml").write_text(yaml.safe_dump({"machines": machines, "notify": list(receivers)}))
        return tmp_path / "config.yaml"

    return write


def test_check_sends_a_test_notice_only_when_asked_and_names_a_receiver_that_fails(config, receiver, hook, mail):
    path = config(receiver(mail.start().url, severity="danger"), receiver(hook.start().url, areas="Utilitys"))
    assert 'No machine is in the area "Utilitys"' in run_here("check", "--offline", "-c", path)
    assert not mail.mails and not hook.notices
    hook.status = 403
    printed = run_here("check", "--offline", "--notify", "-c", path, status=1)
    assert (
        "ok        notify 1 (E-Mail)" in printed
        and "notify 2 (JSON): The service answered with HTTP status 403" in printed
    )
    assert len(mail.mails) == 1 and SECRET not in printed


@pytest.mark.parametrize(
    "entry",
    [
        f"ntfy://host/{SECRET}",
        {"url": f"ntfy://host/{SECRET}"},
        {f"ntfy://host/{SECRET}": None},
        {"url_file": f"ntfy://host/{SECRET}"},
        {"url_env": f"ntfy://host/{SECRET}"},
        {"url_credential": f"ntfy://host/{SECRET}"},
    ],
)
def test_a_url_in_the_configuration_is_refused_and_not_repeated(config, entry):
    printed = run_here("check", "--offline", "-c", config(entry), status=2)
    assert "url_" in printed and SECRET not in printed


@pytest.mark.parametrize("url", [SECRET, f"nosuch://{SECRET}", f"slack://{SECRET}", f"json://a/{SECRET}, json://b"])
def test_a_url_that_cannot_be_used_is_refused_and_not_repeated(config, receiver, url):
    printed = run_here("check", "--offline", "-c", config(receiver(url)), status=2)
    assert "notify 1: its secret is not one Apprise URL" in printed and SECRET not in printed


def test_apprises_own_complaints_are_not_printed(config, receiver, hook):
    path = config(receiver(SECRET), receiver(hook.url))
    done = cli("check", "--offline", "--notify", "-c", path, status=2)
    assert "cannot be reached" in done.stdout and SECRET not in done.stdout + done.stderr


def test_a_report_goes_to_those_who_want_everything_or_ask_for_it(config, receiver, hook, mail, tmp_path):
    (page := tmp_path / "week.html").write_text("<h1>The week</h1>")
    pager, asking = (
        receiver(f"{hook.start().url}/pager", severity="danger"),
        receiver(hook.url, areas="x", reports=True),
    )
    assert send_report(load_settings(config(receiver(mail.start().url), pager, asking)), "Week", "Text", page) == 2
    (attached,), (posted,) = mail.mails[0].iter_attachments(), hook.notices
    assert (
        attached.get_payload(decode=True) == base64.b64decode(posted["attachments"][0]["base64"]) == page.read_bytes()
    )
    with pytest.raises(BadInput, match="No receiver takes reports"):
        send_report(load_settings(config(pager)), "Week", "Text", page)
    hook.status = 500
    with pytest.raises(Failure, match="notify 1"):
        send_report(load_settings(config(asking, receiver(mail.url))), "Week", "Text", page)
    assert len(mail.mails) == 2


def test_a_mail_server_that_answers_is_not_called_unreachable(config, receiver, mail):
    with_tls = mail.start().url.replace("mailto:", "mailtos:")
    assert "offers no TLS" in run_here("check", "--offline", "--notify", "-c", config(receiver(with_tls)), status=1)
