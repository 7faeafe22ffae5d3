# shellcheck shell=bash
# Set-up shared by the scripts; source it. On Debian and Ubuntu it installs what is missing, and
# elsewhere it names it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

have() { command -v "$1" >/dev/null 2>&1; }

fail() {
    echo "error: $*" >&2
    exit 1
}

# install_packages WHAT PACKAGE...
install_packages() {
    local what=$1 as_root=(env)
    shift
    have apt-get || fail "$what is missing. Install it and run this again; Debian calls it: $*"
    if [ "$(id -u)" != 0 ]; then
        have sudo || fail "$what is missing. As root, run: apt-get install $*"
        as_root=(sudo env)
    fi
    echo "Installing $what with apt-get: $*" >&2
    local apt=("${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get -qq)
    apt+=(-o Acquire::Retries=3 -o DPkg::Lock::Timeout=300)
    # One broken source fails the update, though the others may have what is needed.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install -y --no-install-recommends "$@" >&2 || fail "could not install $*"
}

need_rust() {
    have cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    have cargo || fail "Rust is missing. Install version 1.95 or newer from https://rustup.rs"
    [ "$(uname)" != Linux ] || have cc || install_packages "a C linker" gcc libc6-dev
}

have_library() { PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null | grep -F "$1" >/dev/null; }

have_vulkan_driver() {
    local folder
    [ -z "${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-}" ] || return 0
    for folder in /etc /usr/share /usr/local/share /run/opengl-driver/share; do
        ! compgen -G "$folder/vulkan/icd.d/*.json" >/dev/null || return 0
    done
    return 1
}

# macOS and Windows bring Metal and Direct3D. Mesa's drivers include one that needs no GPU.
need_vulkan() {
    [ "$(uname)" = Linux ] || return 0
    # Without apt, a loader that `ldconfig` does not know may still be there.
    if ! have_vulkan_driver || { have apt-get && ! have_library libvulkan.so.1; }; then
        install_packages "a Vulkan driver" libvulkan1 mesa-vulkan-drivers
    fi
}

# What a window loads at run time under X11 or XWayland.
need_window_libraries() {
    [ "$(uname)" = Linux ] && have apt-get || return 0
    local library
    for library in libX11-xcb.so.1 libXcursor.so.1 libXi.so.6 libxkbcommon-x11.so.0; do
        have_library "$library" ||
            install_packages "the X11 client" libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0
    done
}

# The game's sound links to ALSA.
need_alsa() {
    [ "$(uname)" = Linux ] || return 0
    pkg-config --exists alsa 2>/dev/null || install_packages "ALSA's library" libasound2-dev pkg-config
}

need_ffmpeg() {
    have ffmpeg || install_packages "the video encoder" ffmpeg
}

# need_python FOLDER PACKAGE...: a virtual environment in FOLDER that holds the packages.
need_python() {
    local folder=$1
    shift
    python3 -c 'import ensurepip, venv' 2>/dev/null || install_packages "Python" python3 python3-venv
    "$folder/bin/python" -m pip --version >/dev/null 2>&1 || python3 -m venv --clear "$folder"
    "$folder/bin/python" -m pip install --quiet --disable-pip-version-check "$@" >&2
}

# Chromium, which CHROMIUM may name, and the packages that drive it.
need_browser() {
    have npm || install_packages "Node.js" nodejs npm
    [ -n "${CHROMIUM:-}" ] || have chromium || install_packages "Chromium" chromium
    CHROMIUM=${CHROMIUM:-$(command -v chromium)}
    export CHROMIUM
    npm ci --prefix "$root/crates/floe-web" --silent --no-audit --no-fund
}

# need_targets TARGET...: Rust's library for other platforms.
need_targets() {
    local target
    for target in "$@"; do
        [ -d "$(rustc --print target-libdir --target "$target")" ] || rustup target add "$target" >&2 ||
            fail "Rust's library for $target is missing, and rustup could not add it"
    done
}

# need_conda FOLDER PACKAGE...: programs from conda-forge, which come first in the PATH from then on.
need_conda() {
    local folder=$1
    shift
    have micromamba || fail "micromamba is missing. It installs from conda-forge: $*"
    if [ "$(cat "$folder/packages" 2>/dev/null)" != "$*" ]; then
        micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@" >&2
        echo "$*" >"$folder/packages"
    fi
    PATH=$folder/bin:$PATH
}

# need_conda_rust FOLDER: a compiler with other platforms' libraries, for a machine whose rustup cannot add them.
need_conda_rust() {
    need_conda "$1" {rust,rust-src,rust-std-{wasm32-unknown-unknown,x86_64-pc-windows-msvc,aarch64-apple-darwin}}=1.96.0
}
