# shellcheck shell=bash disable=SC2034
# What ./bootstrap, CI and the packaging scripts share. They source it from the project's root.

BUILD_PACKAGES=(gcc libc6-dev make cmake libzstd-dev liblz4-dev zlib1g-dev libsqlite3-dev libiberty-dev)
TEST_PACKAGES=(libcmocka-dev python3-pytest git jq zstd)

# Where NVIDIA's wheels keep their headers.
WHEEL_INCLUDE_DIR=nvidia/cu13/include

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

fail() {
    say "$@"
    exit 1
}

# Installs those of the named Debian packages that are missing, and names them first.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "This is not Debian or Ubuntu. Assuming that it has the equivalents of: $*"
        return
    fi
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        as_root=(sudo)
        if ! command -v sudo >/dev/null; then
            say "There is no sudo here. As root, run: apt-get install ${missing[*]}"
            return 1
        fi
    fi
    say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    # One stale third-party source fails the whole update, though the packages are to be had.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
        --no-install-recommends -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null
}

# For the tests of the page. Ubuntu has Chromium only as a snap; without it, those tests skip.
install_chromium() {
    if command -v chromium >/dev/null || command -v google-chrome >/dev/null; then
        return
    elif ! grep -qs '^ID.*ubuntu' /etc/os-release; then
        install_packages chromium
        return
    fi
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    say "Installing with snap: chromium"
    "${as_root[@]}" timeout 300 snap install chromium ||
        say "That failed, as it does in a container, so the page will not be tested in a browser."
}

# Unpacks into folder $1 the wheels of CUDA headers named after it, or those that pyproject.toml pins.
fetch_cuda_headers() {
    local wheels=("${@:2}")
    (($# > 1)) || mapfile -t wheels < <(grep -o 'nvidia-[a-z-]*==[0-9.]*' pyproject.toml)
    [[ $(cat "$1/wheels" 2>/dev/null) == "${wheels[*]}" ]] && return
    say "Unpacking NVIDIA's headers from PyPI into $1: ${wheels[*]}"
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install -q --upgrade --no-deps --only-binary :all: \
        --disable-pip-version-check --target "$1" "${wheels[@]}" && echo "${wheels[*]}" >"$1/wheels"
}

# Runs the tests of build folder $1, with any further CTest options. Finding none is a failure.
run_tests() (
    cd "$1" || exit
    shift
    [[ $(ctest -N "$@") != *"Total Tests: 0"* ]] || fail "no tests were built in $PWD"
    ctest --output-on-failure -j "$(nproc)" "$@"
)
