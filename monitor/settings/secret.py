"""Secrets are named in the configuration, never written in it, and read only when they are needed."""

import os
from pathlib import Path

from monitor.errors import BadInput

# Where systemd looks for a credential by name; read directly when a command is run by hand.
_CREDENTIAL_STORE = "/etc/credstore"


def credential_file(name: str) -> Path:
    return Path(os.environ.get("CREDENTIALS_DIRECTORY", _CREDENTIAL_STORE), name)


def read_secret(key: str, file: Path | None, env: str | None, credential: str | None) -> str | None:
    if credential:
        file = credential_file(credential)
    if file:
        try:
            secret = file.read_text("utf-8-sig", errors="replace").strip("\r\n")
        except OSError as error:
            advice = (
                f"It must be in {_CREDENTIAL_STORE}, and in a LoadCredential= line of the unit."
                if credential
                else f"Under systemd, use {key}_credential."
            )
            # The file is not named, since people put the secret itself there by mistake.
            given = f"{key}_credential" if credential else f"{key}_file"
            raise BadInput(f"{given}: cannot read the file that it names: {error.strerror}. {advice}") from None
    elif env:
        if env not in os.environ:
            raise BadInput(f"{key}_env: the environment variable that it names is not set.")
        secret = os.environ[env]
    else:
        return None
    if not secret or not secret.isprintable() or "\ufffd" in secret:
        raise BadInput(f"{key} must be one line of UTF-8 text.")
    return secret
