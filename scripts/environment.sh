# Sourced by the other scripts. `use_environment FOLDER EXTRA [PIP OPTIONS]` leaves its commands on PATH.
use_environment() {
    local folder=$1 extra=$2
    shift 2
    if [ ! -x "$folder/bin/pip" ]; then
        local python=${PYTHON:-python3}
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
            { echo "Python 3.11 or newer is needed. Set PYTHON to one." >&2; return 1; }
        "$python" -m venv "$folder"
    fi
    if ! cmp -s pyproject.toml "$folder/installed.toml"; then
        echo "Installing into $folder ..." >&2
        "$folder/bin/pip" install --quiet --quiet "$@" --editable ".[$extra]"
        cp pyproject.toml "$folder/installed.toml"
    fi
    PATH="$PWD/$folder/bin:$PATH"
}
