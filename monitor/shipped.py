"""Where the files that come with the package are: models, example configuration and systemd units."""

from pathlib import Path

from monitor.errors import BadInput

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent

MODELS = _ROOT / "models"
CONFIG = _ROOT / "config"
SYSTEMD = _ROOT / "systemd"
MODEL_SUFFIX = ".safetensors"


def find_model(name: str | Path, folder: Path = Path()) -> Path:
    """The file that a path (relative to `folder`, suffix optional) or a shipped model's name stands for."""
    for candidate in (folder / name, folder / f"{name}{MODEL_SUFFIX}", MODELS / f"{name}{MODEL_SUFFIX}"):
        if candidate.is_file():
            return candidate.resolve()
    names = ", ".join(sorted(path.stem for path in MODELS.glob(f"*{MODEL_SUFFIX}")))
    raise BadInput(f'"{name}" is neither a model file nor a shipped model ({names}).')
