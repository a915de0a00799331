#!/usr/bin/env bash
# The project's tasks. Each one first installs what it needs. All use the release profile, so they share one build.
set -euo pipefail
cd "$(dirname "$0")"
target=${CARGO_TARGET_DIR:-target}
tools=${XDG_CACHE_HOME:-$HOME/.cache}/framewright

usage() {
  cat <<'END'
usage: ./x TASK [ARGUMENTS]

  demo     render the demo scene to demo.png
  test     run the tests; arguments go to cargo test
  lint     run rustfmt, clippy, rustdoc, and the Luau, JavaScript and shell checkers
  bench    run the benchmarks; see ./x bench --help
  hosts    build and run the Rust and C++ sample hosts
  soak     run the seeded tests at full length
  newer    run a task on conda-forge's newer lavapipe and validation layer: ./x newer test
END
}

has_package() {
  [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# Installs Debian packages. Other systems name their packages differently, so there it only lists them.
need() {
  if ! command -v apt-get >/dev/null; then
    echo "This task needs your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local package missing=() sudo=()
  for package in "$@"; do
    has_package "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing with apt-get: ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

need_vulkan() {
  need g++ libvulkan1 mesa-vulkan-drivers vulkan-validationlayers "$@"
}

# --workspace, even for one binary, keeps the dependencies' features the same for every task.
build() {
  cargo build --release --locked --workspace "$@"
}

task_demo() {
  need_vulkan
  build --bin framewright
  "$target/release/framewright" render samples/demo/scene.yaml --frames 8 -o demo.png "$@"
  echo "Wrote demo.png"
}

task_test() {
  need_vulkan spirv-tools chromium xvfb xdotool x11-apps libxkbcommon-x11-0 libxcursor1 libxi6
  cargo test --release --locked --workspace "$@"
}

task_lint() {
  need g++ shellcheck
  cargo fmt --all --check
  cargo clippy --release --locked --workspace --all-targets -- -D warnings
  shellcheck x .ci/run

  local checker=(--manifest-path .ci/luau-check/Cargo.toml) build=(--locked --target-dir "$target/luau-check") luau
  cargo fmt "${checker[@]}" --check
  cargo clippy "${checker[@]}" "${build[@]}" -- -D warnings
  mapfile -t luau < <(git ls-files '*.luau' ':!*.d.luau' ':!*/tests/*')
  cargo run --quiet "${checker[@]}" "${build[@]}" -- runtime/core/assets/framewright.d.luau "${luau[@]}"
}

task_bench() {
  need_vulkan
  build --bin framewright-benches
  "$target/release/framewright-benches" "$@"
}

task_newer() {
  local prefix=$tools/vulkan
  if [[ ! -e $prefix/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json ]]; then
    echo "Installing with micromamba, into $prefix: mesa-lavapipe vulkan-validation-layers libvulkan-loader" >&2
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
      mesa-lavapipe vulkan-validation-layers libvulkan-loader
  fi
  VK_ICD_FILENAMES=$prefix/share/vulkan/icd.d/lvp_icd.$(uname -m).json
  export VK_ICD_FILENAMES VK_LAYER_PATH=$prefix/share/vulkan/explicit_layer.d
  # Without this the system's layer loads, under the newer one's version number.
  export LD_LIBRARY_PATH=$prefix/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  run "$@"
}

run() {
  declare -F "task_${1:-}" >/dev/null || { usage >&2; exit 2; }
  "task_$1" "${@:2}"
}

run "$@"
