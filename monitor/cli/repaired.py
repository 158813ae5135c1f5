from monitor.cli.operating import By, Config, Note, Target, send


def command(target: Target, config: Config, note: Note = None, by: By = None) -> None:
    """Record a repair: close the alarms, archive the baselines, start learning again and mark the trend."""
    send(config, "repaired", target, by, note=note)
