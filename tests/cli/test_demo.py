from tests.support import cli


def test_the_demo_shows_one_machine_going_from_healthy_to_an_alarm_and_names_its_report(tmp_path):
    shown = " ".join(cli("demo", "--pace", 0, cwd=tmp_path).stdout.split())
    assert shown.index("pump-1 is healthy") < shown.index("pump-1 ALARM raised")
    assert shown.count("ALARM raised") == 1 and "outer_race" in shown
    assert shown.endswith(str(tmp_path / "demo-report.html"))
    assert "Outer race" in (tmp_path / "demo-report.html").read_text()
