from typing import Annotated

import typer

from monitor.cli.operating import Config
from monitor.daemon.lifetime import Daemon
from monitor.daemon.logs import start_logging


def command(
    config: Config,
    instance: Annotated[str | None, typer.Option(help="Watch only the machines assigned to this instance.")] = None,
) -> None:
    """Run the daemon. SIGTERM stops it cleanly; SIGHUP reloads the configuration and models."""
    start_logging()
    Daemon(config, instance).run()
