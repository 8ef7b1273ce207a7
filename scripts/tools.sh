# shellcheck shell=bash
# Finds or installs the tools of ./dev. Runs in bash 3.2, and never calls sudo.

WASM=wasm32-unknown-unknown
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/whyplan
# conda-forge has no wasm32 library for the workspace's oldest Rust.
CONDA_RUST=1.96.0
# These shape the bytes that are shipped. Trunk.toml names both too.
TRUNK_VERSION=0.21.14
BINARYEN_VERSION=121
OLDEST_NODE=20

have() { command -v "$1" >/dev/null 2>&1; }
step() { printf '\n==> %s\n' "$*" >&2; }
note() { printf 'dev: %s\n' "$*" >&2; }
fail() { note "$@" && exit 1; }

# use FOLDER CHECK...: puts a folder first on PATH if the check then passes.
use() {
  local folder=$1 before=$PATH
  shift
  [ -d "$folder" ] || return 1
  PATH=$folder:$PATH
  "$@" && return
  PATH=$before
  return 1
}

# conda_install NAME PACKAGE...: makes the environment $CACHE/NAME, or adds to it.
conda_install() {
  local prefix=$CACHE/$1 verb=create conda
  shift
  [ ! -d "$prefix/conda-meta" ] || verb=install
  for conda in micromamba conda; do
    have "$conda" || continue
    step "Installing $* into $prefix"
    "$conda" "$verb" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 && return
  done
  return 1
}

# conda_tool PACKAGE CHECK...: a package in an environment of its own, from the cache if it is there.
conda_tool() {
  local package=$1 name=conda-${1%%=*}
  shift
  use "$CACHE/$name/bin" "$@" || { conda_install "$name" "$package" && use "$CACHE/$name/bin" "$@"; }
}

cargo_install() {
  step "Building $1 into $CACHE/cargo, which takes a few minutes, once"
  cargo install --root "$CACHE/cargo" "$@"
}

# Only for root, as in a container: anyone else is told what to install.
apt_install() {
  [ "$(id -u)" = 0 ] && have apt-get || return 1
  step "Installing $* with apt-get"
  apt-get update -qq >&2 && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

oldest_rust() { sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml; }

rust_is_recent() {
  have cargo && [ "$(rustc --version 2>/dev/null | cut -d. -f2)" -ge "$(oldest_rust | cut -d. -f2)" ] 2>/dev/null
}

rust_has_wasm() { rust_is_recent && [ -d "$(rustc --print target-libdir --target "$WASM")" ]; }

rustup_add_wasm() {
  have rustup && rust_is_recent || return 1
  step "Adding Rust's $WASM target"
  rustup target add "$WASM" && rust_has_wasm
}

conda_add_rust() {
  conda_install conda "rust=$CONDA_RUST" "rust-std-$WASM=$CONDA_RUST" && use "$CACHE/conda/bin" rust_has_wasm
}

# The cached environment exists only if an earlier run needed it.
need_wasm_rust() {
  use "$CACHE/conda/bin" rust_has_wasm || rust_has_wasm || rustup_add_wasm || conda_add_rust ||
    fail "Rust $(oldest_rust) or later with the $WASM target is needed. Install rustup (https://rustup.rs), then run:
  rustup update stable && rustup target add $WASM"
}

need_rust() { rust_is_recent || need_wasm_rust; }

need_rust_linters() {
  { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1 || rustup component add rustfmt clippy ||
    fail "rustfmt and clippy are needed. Install them as you installed Rust."
}

trunk_is_pinned() { [ "$(trunk --version 2>/dev/null)" = "trunk $TRUNK_VERSION" ]; }

wasm_opt_is_pinned() { [ "$(wasm-opt --version 2>/dev/null | cut -d' ' -f3)" = "$BINARYEN_VERSION" ]; }

# conda comes before cargo here: it takes seconds, where building Trunk takes many minutes.
need_trunk() {
  trunk_is_pinned || use "$CACHE/cargo/bin" trunk_is_pinned || conda_tool "trunk=$TRUNK_VERSION" trunk_is_pinned ||
    { cargo_install trunk --version "$TRUNK_VERSION" --locked --debug && use "$CACHE/cargo/bin" trunk_is_pinned; } ||
    fail "Trunk $TRUNK_VERSION is needed: see https://github.com/trunk-rs/trunk."
}

need_wasm_bindgen() {
  cargo build --quiet --locked -p whyplan-bindgen --target-dir target/tools
  ln -sf whyplan-bindgen target/tools/debug/wasm-bindgen
  PATH=$PWD/target/tools/debug:$PATH
}

need_wasm_tools() {
  need_wasm_rust
  need_trunk
  wasm_opt_is_pinned || conda_tool "binaryen=$BINARYEN_VERSION" wasm_opt_is_pinned || note "Trunk will download wasm-opt."
  need_wasm_bindgen
}

node_is_recent() { have npm && [ "$(node --print 'parseInt(process.versions.node)' 2>/dev/null)" -ge "$OLDEST_NODE" ] 2>/dev/null; }

need_node() {
  node_is_recent || conda_tool nodejs node_is_recent ||
    fail "Node.js $OLDEST_NODE or later is needed, with npm: see https://nodejs.org."
}

need_node_modules() {
  need_node
  cmp -s package-lock.json node_modules/.installed-lock.json && return
  step "Installing the npm packages for linting and tests"
  npm ci --ignore-scripts --no-audit --no-fund
  cp package-lock.json node_modules/.installed-lock.json
}

need_shellcheck() {
  have shellcheck || conda_tool shellcheck have shellcheck || apt_install shellcheck ||
    fail "ShellCheck is needed: brew install shellcheck, or sudo apt-get install shellcheck"
}

find_actionlint() { have actionlint || conda_tool actionlint have actionlint; }

# find_browser VARIABLE PROGRAM...: exports the path of the first program that exists, unless the variable is set.
find_browser() {
  local variable=$1 program
  shift
  for program in "${!variable:-}" "$@"; do
    if [ -n "$program" ] && have "$program"; then
      export "$variable=$(command -v "$program")"
      return
    fi
  done
  return 1
}

need_chromium() {
  find_browser CHROMIUM google-chrome chromium chromium-browser \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" /Applications/Chromium.app/Contents/MacOS/Chromium ||
    { apt_install chromium && find_browser CHROMIUM chromium; } ||
    fail "Chrome or Chromium is needed. Install one (sudo apt-get install chromium), or set CHROMIUM to its path."
}

need_firefox() {
  find_browser FIREFOX firefox-esr firefox /Applications/Firefox.app/Contents/MacOS/firefox ||
    { apt_install firefox-esr && find_browser FIREFOX firefox-esr; } ||
    fail "Firefox is needed. Install it (sudo apt-get install firefox-esr), or set FIREFOX to its path."
}

need_time() {
  [ -x /usr/bin/time ] || apt_install time || fail "/usr/bin/time is needed to measure memory: sudo apt-get install time"
}
