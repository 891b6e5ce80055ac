# shellcheck shell=bash
# Compilers for glibc 2.17 and the libraries built with them, kept in $WORK between runs.
# Sourced from the project's root, on an x86-64 Debian machine that has micromamba.

# shellcheck source=packaging/setup.sh
source packaging/setup.sh

WORK=${CUDELTA_WORK:-$PWD/build-portable}
GLIBC=2.17
GCC=14.3.0
# A release's sources keep their upstream versions for good, and get only security patches.
DEBIAN_RELEASE=bookworm
LIBRARY_SOURCES=(libzstd lz4 zlib sqlite3 libiberty)

# Makes the conda-forge environment $WORK/$1 from the remaining arguments.
conda_environment() {
    local prefix=$WORK/$1
    shift
    [[ $(cat "$prefix/packages" 2>/dev/null) == "$*" ]] && return
    command -v micromamba >/dev/null || fail "the compilers come from conda-forge: install micromamba"
    say "Installing from conda-forge into $prefix: $*"
    rm -rf "$prefix"
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$@"
    echo "$*" >"$prefix/packages"
}

# Prints the Debian mirror that this machine uses, unless DEBIAN_MIRROR names one.
debian_mirror() {
    # shellcheck disable=SC2016
    local mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian')}
    [[ $mirror ]] || fail "apt knows no Debian mirror: run apt-get update, or set DEBIAN_MIRROR"
    echo "${mirror%%$'\n'*}"
}

# Runs apt-get on the source list $1 alone, and leaves the machine's own lists as they are.
private_apt() {
    local state=$WORK/apt
    mkdir -p "$state/lists/partial"
    echo "$1" >"$state/sources.list"
    shift
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o APT::Sandbox::User=root)
    "${apt[@]}" update
    "${apt[@]}" "$@"
}

# Unpacks the named Debian source packages, with their patches, as $WORK/sources/NAME.
fetch_sources() {
    local name mirror
    mirror=$(debian_mirror)
    for name; do
        [[ -d $WORK/sources/$name ]] && continue
        mkdir -p "$WORK/sources"
        (cd "$WORK/sources" && private_apt "deb-src $mirror $DEBIAN_RELEASE main" source "$name" >/dev/null)
        mv "$WORK/sources/$name"-*/ "$WORK/sources/$name"
    done
}

# Writes the CMake toolchain file $WORK/$1/toolchain.cmake, for architecture $1.
prepare_toolchain() {
    conda_environment compilers {gcc_impl_linux-{64,aarch64}=$GCC,sysroot_linux-{64,aarch64}=$GLIBC}
    # This file would write the environment's path into every program, as its RPATH.
    rm -f "$WORK/compilers/lib/gcc/$1-conda-linux-gnu/$GCC/specs"
    mkdir -p "$WORK/$1"
    cat >"$WORK/$1/toolchain.cmake" <<CMAKE
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR $1)
set(CMAKE_C_COMPILER $WORK/compilers/bin/$1-conda-linux-gnu-gcc)
set(CMAKE_PREFIX_PATH $WORK/$1/libraries)
set(CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
set(CMAKE_C_FLAGS_INIT "-ffile-prefix-map=$PWD=. -fstack-protector-strong")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-pie -Wl,--gc-sections,-z,relro,-z,now")
set(CMAKE_SHARED_LINKER_FLAGS_INIT -Wl,--gc-sections)
CMAKE
}

# Installs the static libraries, their headers and their licences in $WORK/$1/libraries.
prepare_libraries() {
    install_packages gcc libc6-dev make cmake dpkg-dev tcl debian-archive-keyring
    prepare_toolchain "$1"
    fetch_sources "${LIBRARY_SOURCES[@]}"
    local name sources=$WORK/sources folder=$WORK/$1/libraries-build
    [[ -e $sources/sqlite3/sqlite3.c ]] ||
        (cd "$sources/sqlite3" && sh configure --quiet && make -s sqlite3.c >/dev/null)
    for name in "${LIBRARY_SOURCES[@]}"; do
        echo "$name $(dpkg-parsechangelog -l "$sources/$name/debian/changelog" -S Version), from Debian"
    done >"$sources/versions.txt"
    cmake -S packaging/libraries -B "$folder" --toolchain "$WORK/$1/toolchain.cmake" \
        -DSOURCES="$sources" -DCMAKE_INSTALL_PREFIX="$WORK/$1/libraries" >/dev/null
    cmake --build "$folder" --target install -j "$(nproc)" >/dev/null
}
