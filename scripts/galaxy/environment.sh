# Shared by galaxy.sh and test_galaxy.sh: where things live, and how they are installed.
# shellcheck shell=bash disable=SC2034
repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
home=${CNSEG_GALAXY_DIR:-$repository/build/galaxy}
mkdir -p "$home"
home=$(cd "$home" && pwd)
port=${CNSEG_GALAXY_PORT:-8089}
url=http://127.0.0.1:$port

# install NAME ARGUMENT...: the environment $home/NAME with these packages. Galaxy, planemo and cnseg each need their own.
install() {
    local uv=$home/uv/bin/uv target=$home/$1
    shift
    if [ ! -x "$uv" ]; then
        "${PYTHON:-python3}" -m venv "$home/uv"
        "$home/uv/bin/pip" install --quiet uv
    fi
    [ -d "$target" ] || "$uv" venv --quiet --no-project --python "$home/uv/bin/python" "$target"
    "$uv" pip install --quiet --python "$target" "$@"
}

require_redis() {
    type redis-server > /dev/null 2>&1 && return
    echo "Galaxy's task queue needs redis-server. Install it with apt-get, or from conda-forge." >&2
    exit 1
}

# Galaxy takes minutes to start if it cannot keep its bytecode.
unset PYTHONDONTWRITEBYTECODE
export NO_PROXY=127.0.0.1 no_proxy=127.0.0.1
