#!/usr/bin/env bash
# The project's tasks. Each one first installs what it needs. All use the release profile, so they share one build.
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")"
target=${CARGO_TARGET_DIR:-target}
tools=${XDG_CACHE_HOME:-$HOME/.cache}/framewright
bench=(--bin framewright-benches --features framewright-benches/peers)

usage() {
  cat <<'END'
usage: ./x TASK [ARGUMENTS]

  demo     render the demo scene to demo.png
  test     run the tests; arguments go to cargo test
  lint     run rustfmt, clippy, rustdoc, the Luau, JavaScript, Python and shell checkers, and .ci/circles
  bench    run the benchmarks; see ./x bench --help
  hosts    build and run the Rust and C++ sample hosts; under ./x newer, also the modern one
  modern   build and run the modern host alone: ./x newer modern, or ./x amd navi21 modern
  capi     build the C libraries and install them: ./x capi PREFIX
  package  package the crates, then install and run the binary from them and from git
  frames   compare 2,000 random frames with the reference, under validation
  soak     run the seeded tests at full length, and what CI leaves out on the other drivers
  fuzz     fuzz each target, or those named, for FUZZ_SECONDS (60) each: ./x fuzz gltf dump
  verify   compare every sample with the reference, under validation
  validate run verify, and the device tests that need no pixels: ./x amd navi21 validate
  costs    compare shaders with their twins in GLSL, and show what local arrays cost: ./x amd navi21 costs
  windows  cross-build for Windows, and run the demo, the C++ host and end-to-end tests under Wine
  exec     run any command, to use it with the tasks below

Each of these runs another task on another driver:

  ./x newer TASK        conda-forge's newer lavapipe and validation layer
  ./x swiftshader TASK  SwiftShader, which shares no code with Mesa
  ./x amd CHIP TASK     AMD's driver, RADV, with no GPU. It compiles and records, but every picture is blank.
                        CHIP is polaris10, vega10, navi10, navi21, vangogh (the Steam Deck's), navi31 or gfx1150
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
  need_vulkan libvulkan-dev spirv-tools glslang-tools locales chromium firefox-esr xvfb xdotool x11-apps x11-utils libxkbcommon-x11-0 libxcursor1 libxi6 weston
  cargo test --release --locked --workspace "$@"
}

task_lint() {
  need g++ shellcheck
  command -v npx >/dev/null || need npm
  command -v mypy >/dev/null || need mypy
  cargo fmt --all --check
  cargo fmt --manifest-path benches/fuzz/Cargo.toml --check
  cp Cargo.lock benches/fuzz/
  cargo clippy --manifest-path benches/fuzz/Cargo.toml --release --target-dir "$target" -- -D warnings
  cargo clippy --release --locked --workspace --all-targets -- -D warnings
  cargo clippy --release --locked --workspace "${bench[@]}" -- -D warnings
  RUSTDOCFLAGS='-D warnings' cargo doc --release --locked --workspace --no-deps
  mypy --strict --cache-dir "$target/mypy" .ci/circles
  .ci/circles
  shellcheck x .ci/run .ci/windows samples/hosts/{check,checks.sh,modern/check}
  npx --yes --package typescript@5.9 tsc --allowJs --checkJs --noEmit --strict --target es2024 \
    --lib es2024,dom,dom.iterable compiler/src/dump/draw/viewer/*.js

  local checker=(--manifest-path .ci/luau-check/Cargo.toml) build=(--locked --target-dir "$target/luau-check") luau
  cargo fmt "${checker[@]}" --check
  cargo clippy "${checker[@]}" "${build[@]}" -- -D warnings
  mapfile -t luau < <(git ls-files '*.luau' ':!*.d.luau' ':!*/tests/*')
  cargo run --quiet "${checker[@]}" "${build[@]}" -- runtime/core/assets/framewright.d.luau "${luau[@]}"
}

task_bench() {
  need_vulkan
  build "${bench[@]}"
  run_benches "$@"
}

run_benches() {
  if [[ -v AMDGPU_GPU_ID ]]; then
    VK_ICD_FILENAMES+=:$(dirname "$VK_ICD_FILENAMES")/lvp_icd.json
    set -- --device RADV --pictures-on lavapipe "$@"
  fi
  "$target/release/framewright-benches" "$@"
}

task_costs() {
  [[ -v AMDGPU_GPU_ID ]] || { echo "usage: ./x amd CHIP costs" >&2; exit 2; }
  need glslang-tools
  # This builds the benchmarks too, without the other libraries.
  cargo test --release --locked --workspace --test glsl --test end_to_end --test c_api -- \
    --ignored --nocapture driver_s_figures
  run_benches --idle-cost --output "$target/costs/$AMDGPU_GPU_ID/bench.json"
}

install_capi() {
  cmake -S runtime/capi -B "$target/capi" -DCMAKE_INSTALL_LIBDIR=lib \
    -DFRAMEWRIGHT_BUILD_DIR="$(realpath "$target/release")" >/dev/null
  cmake --install "$target/capi" --prefix "$1"
}

task_capi() {
  local prefix
  prefix=$(cd "$caller" && realpath -m "${1:?usage: ./x capi PREFIX}")
  need g++ cmake make
  build --lib
  install_capi "$prefix"
}

task_hosts() {
  need_vulkan libvulkan-dev cmake make glslang-tools imagemagick pkg-config liblua5.4-dev
  local out link flags
  out=$(realpath -m "$target/hosts")
  build --lib --bin framewright-sample-host
  install_capi "$out/prefix" >/dev/null
  samples/hosts/check "$out/rust.png" "$target/release/framewright-sample-host"

  for link in static shared; do
    cmake -S samples/hosts/cpp -B "$out/cpp" -DCMAKE_PREFIX_PATH="$out/prefix" -DLINK=$link \
      -DCMAKE_CXX_FLAGS='-Wall -Werror' >/dev/null
    cmake --build "$out/cpp" >/dev/null
    samples/hosts/check "$out/cpp-$link.ppm" "$out/cpp/host"
  done

  read -ra flags < <(PKG_CONFIG_PATH=$out/prefix/lib/pkgconfig pkg-config --cflags --libs framewright vulkan)
  c++ -std=c++20 -I"$out/cpp" samples/hosts/cpp/*.cpp "${flags[@]}" -Wl,-rpath,"$out/prefix/lib" -o "$out/host"
  samples/hosts/check "$out/cpp-pkg-config.ppm" "$out/host"

  check_libraries "$out"
  [[ ${VK_ICD_FILENAMES:-} != "$tools"/vulkan/* ]] || check_modern_host "$out"
}

check_libraries() {
  local out=$1 flags name headers library archive=$1/prefix/lib/libframewright_capi.a
  for name in native capi; do
    headers=("$out"/prefix/include/framewright*.h)
    [[ $name == capi ]] || headers=("$out/prefix/include/framewright_native.h")
    for library in "$out/prefix/lib/libframewright_$name".{a,so}; do
      [[ $library == *.a ]] && flags=(--extern-only) || flags=(--dynamic)
      diff <(grep -hv '^ *//' "${headers[@]}" | grep -o '\bfw_[a-z_]*' | sort) \
        <(nm "${flags[@]}" --defined-only --print-file-name "$library" | sed 's/.* //' | sort) ||
        { echo "$library must export its headers' functions and nothing else." >&2; exit 1; }
    done
  done
  if nm --demangle "$out"/prefix/lib/libframewright_native.{a,so} | grep -E '\b(naga::|Luau::|lua_)'; then
    echo "The lower level must hold no Luau or naga." >&2
    exit 1
  fi
  cmake -S runtime/native/tests/link -B "$out/alone" -DCMAKE_PREFIX_PATH="$out/prefix" >/dev/null
  cmake --build "$out/alone" >/dev/null
  read -ra flags < <(PKG_CONFIG_PATH=$out/prefix/lib/pkgconfig pkg-config --cflags --libs framewright-native)
  cc runtime/native/tests/link/alone.c "${flags[@]}" -Wl,-rpath,"$out/prefix/lib" -o "$out/alone/pkg-config"
  for name in native native_static pkg-config; do
    "$out/alone/$name"
  done

  read -ra flags < <(pkg-config --cflags --libs lua5.4)
  cc -Wall -Werror -I"$out/prefix/include" runtime/capi/tests/beside_lua.c "$archive" "${flags[@]}" -lstdc++ -lm \
    -o "$out/beside-lua"
  "$out/beside-lua"
}

check_modern_host() {
  local vma=$tools/vma
  if [[ ! -e $vma/include/vma/vk_mem_alloc.h ]]; then
    echo "Installing with micromamba, into $vma: vulkan-memory-allocator" >&2
    micromamba create --yes --quiet --prefix "$vma" --channel conda-forge vulkan-memory-allocator
  fi
  cmake -S samples/hosts/modern -B "$1/modern" -DCMAKE_PREFIX_PATH="$1/prefix;$vma" -DCMAKE_CXX_FLAGS='-Wall -Werror' >/dev/null
  cmake --build "$1/modern" --parallel "$(nproc)" >/dev/null
  samples/hosts/modern/check "$1/modern.ppm" "$1/modern/modern"
}

task_modern() {
  need_vulkan libvulkan-dev cmake make glslang-tools imagemagick
  local out
  out=$(realpath -m "$target/hosts")
  build --lib
  install_capi "$out/prefix" >/dev/null
  check_modern_host "$out"
}

# Makes a project in a new folder and renders it, with the binary that is installed there.
render_installed() {
  (cd "$1" && bin/framewright new project && bin/framewright render project/scene.yaml --size 64x64 -o frame.png)
  [[ -s $1/frame.png ]]
}

task_package() {
  need_vulkan git
  local tree work crate name install=(--locked --target-dir "$(realpath -m "$target")")
  tree=$(cargo tree --locked --package framewright-native --edges normal,build --prefix none)
  if grep -E '^(mlua|luau|naga|rspirv)' <<<"$tree"; then
    echo "The lower level must not depend on these." >&2
    exit 1
  fi
  rm -f "$target"/package/*.crate
  CARGO_PROFILE_DEV_DEBUG=false cargo package --locked --workspace --target-dir "$target" "$@"

  # Outside the checkout, the unpacked crates stand in for a registry.
  work=$(mktemp -d)
  # shellcheck disable=SC2064
  trap "rm -rf '$work'" EXIT
  mkdir -p "$work/crates/.cargo"
  echo '[patch.crates-io]' >"$work/crates/.cargo/config.toml"
  for name in framewright framewright-{schema,compiler,vulkan,scene,cli}; do
    crate=$(echo "$target/package/$name"-[0-9]*.crate)
    mkdir "$work/crates/$name"
    tar -xf "$crate" -C "$work/crates/$name" --strip-components 1
    [[ $name == *-cli ]] || echo "$name = { path = '$work/crates/$name' }" >>"$work/crates/.cargo/config.toml"
  done
  # Reading the metadata moves those crates' entries in the lock file to the patches, and keeps all others.
  (cd "$work/crates/framewright-cli" && cargo metadata --format-version 1 >/dev/null &&
    cargo install "${install[@]}" --path . --root "$work/packaged")
  rm -r "$work/crates"
  render_installed "$work/packaged"

  cargo install "${install[@]}" --git "file://$PWD" framewright-cli --root "$work/git"
  render_installed "$work/git"
}

task_soak() {
  need_vulkan
  local tests=(cargo test --release --locked --workspace)
  FRAMEWRIGHT_CASES=1000000 "${tests[@]}" --test frame_graph -- the_optimised_plan a_scissor_holds
  FRAMEWRIGHT_FRAMES=100000 "${tests[@]}" --test endurance -- --nocapture
  task_frames
  if command -v micromamba >/dev/null; then
    (task_newer frames)
  fi
  (task_swiftshader frames)
  # SwiftShader joins a cube map's faces only for a draw.
  (task_swiftshader test --test end_to_end -- --skip compute_samples_the_background)
  local chip
  for chip in vega10 navi10 navi21 gfx1150; do
    (task_amd "$chip" validate)
  done
}

task_frames() {
  need_vulkan
  FRAMEWRIGHT_FRAMES=2000 cargo test --release --locked --workspace --test device -- --nocapture random_frames
}

# Without a sanitizer, cargo fuzz works on stable Rust.
task_fuzz() {
  need g++
  export PATH=$tools/bin:$PATH
  command -v cargo-fuzz >/dev/null || cargo install cargo-fuzz --locked --debug --root "$tools"
  # The workspace's versions, and the newest of the few crates that it lacks.
  cp Cargo.lock benches/fuzz/
  local name names=("$@") folder
  ((${#names[@]})) || names=(graph dump assets scene gltf texture enqueue imports idle spirv)
  mkdir -p "$target/fuzz"
  folder=$(realpath "$target/fuzz")
  for name in "${names[@]}"; do
    export FRAMEWRIGHT_FUZZ=$name FRAMEWRIGHT_CORPUS=$folder/corpus/$name TMPDIR=$folder
    mkdir -p "$FRAMEWRIGHT_CORPUS"
    cargo fuzz run --fuzz-dir benches/fuzz --target-dir "$folder" --dev --sanitizer none fuzz "$FRAMEWRIGHT_CORPUS" -- \
      -max_total_time="${FUZZ_SECONDS:-60}" -timeout=20 -artifact_prefix="$folder/$name-" -print_final_stats=1
  done
}

task_verify() {
  need_vulkan
  build --bin framewright
  local scene
  for scene in samples/*/scene.yaml; do
    echo "$scene"
    "$target/release/framewright" verify "$scene" --validate --size 256x144 --frames 3
  done
}

# Of the listed tests, those that compare two pictures still put every command past the validation layer.
task_validate() {
  local tests log=$target/validate.log
  [[ -v AMDGPU_GPU_ID ]] || { echo "usage: ./x amd CHIP validate" >&2; exit 2; }
  task_verify
  mapfile -t tests <.ci/without-pixels
  cargo test --release --locked --workspace --test executor --test device --test embedding -- \
    --include-ignored --exact "${tests[@]}" | tee "$log"
  if sed -n 's/^test \(.*\) \.\.\. ok$/\1/p' "$log" | grep -vxFf - .ci/without-pixels; then
    echo "These tests of .ci/without-pixels no longer exist." >&2
    exit 1
  fi
  # Older chips have no mesh shaders or ray queries.
  if [[ $AMDGPU_GPU_ID =~ ^(navi21|vangogh|navi31|gfx1150)$ ]] && command -v micromamba >/dev/null; then
    task_modern
  fi
}

task_windows() {
  # shellcheck source=.ci/windows
  source .ci/windows
  check_windows
}

task_exec() {
  cd "$caller"
  "${@:?usage: ./x exec COMMAND [ARGUMENTS]}"
}

add_libraries() {
  export LD_LIBRARY_PATH=$1${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

use_newer_layer() {
  local prefix=$tools/vulkan
  if [[ ! -e $prefix/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json ]]; then
    echo "Installing with micromamba, into $prefix: mesa-lavapipe vulkan-validation-layers libvulkan-loader" >&2
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
      mesa-lavapipe vulkan-validation-layers libvulkan-loader
  fi
  export VK_LAYER_PATH=$prefix/share/vulkan/explicit_layer.d
  # Without this the system's layer loads, under the newer one's version number.
  add_libraries "$prefix/lib"
}

task_newer() {
  use_newer_layer
  VK_ICD_FILENAMES=$tools/vulkan/share/vulkan/icd.d/lvp_icd.$(uname -m).json
  export VK_ICD_FILENAMES
  run "$@"
}

task_swiftshader() {
  need_vulkan chromium
  ! command -v micromamba >/dev/null || use_newer_layer
  export VK_ICD_FILENAMES=/usr/lib/chromium/vk_swiftshader_icd.json
  run "$@"
}

# Debian 12's Mesa has no stand-in for the kernel's driver, so this unpacks its backport beside the system's own.
unpack_newer_mesa() {
  local packages=(mesa-vulkan-drivers mesa-drm-shim libdrm2 libdrm-amdgpu1) suite=bookworm-backports mirror work package
  grep -qsx VERSION_CODENAME=bookworm /etc/os-release || { echo "./x amd needs Debian 12." >&2; exit 1; }
  echo "Unpacking from $suite, into $1: ${packages[*]}" >&2
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sort -u)
  work=$1.partial
  rm -rf "$work"
  mkdir -p "$work/lists/partial"
  echo "deb ${mirror%%$'\n'*} $suite main" >"$work/sources.list"
  # With sources, lists and a cache of its own, apt changes nothing on the system.
  cat >"$work/apt.conf" <<END
Dir::Etc { SourceList "$work/sources.list"; SourceParts "-"; };
Dir::State::Lists "$work/lists";
Dir::Cache "$work";
APT::Sandbox::User "$(id -un)";
END
  apt-get -qq --config-file "$work/apt.conf" --error-on=any update
  (cd "$work" && apt-get -qq --config-file apt.conf download "${packages[@]/%//$suite}")
  for package in "$work"/*.deb; do
    dpkg-deb --extract "$package" "$work/root"
  done
  mv "$work/root/usr" "$1"
  rm -r "$work"
}

task_amd() {
  local prefix=$tools/amd shim host
  [[ ${1:-} =~ ^(polaris10|vega10|navi10|navi21|vangogh|navi31|gfx1150)$ ]] || { usage >&2; exit 2; }
  need_vulkan
  [[ -d $prefix ]] || unpack_newer_mesa "$prefix"
  ! command -v micromamba >/dev/null || use_newer_layer
  shim=$(echo "$prefix"/lib/*/libamdgpu_noop_drm_shim.so)
  add_libraries "$(dirname "$shim")"
  export AMDGPU_GPU_ID=$1 LD_PRELOAD=$shim VK_ICD_FILENAMES=$prefix/share/vulkan/icd.d/radeon_icd.json
  # The system's layer for ordering devices has only one to order, and would ask a display server about it.
  export NODEVICE_SELECT=1
  # rustc hangs with the stand-in loaded, so cargo gives it only to the programs that it runs.
  host=$(uname -m)_unknown_linux_gnu
  export "CARGO_TARGET_${host^^}_RUNNER=env LD_PRELOAD=$shim"
  # shellcheck disable=SC2317
  cargo() { env -u LD_PRELOAD cargo "$@"; }
  run "${@:2}"
}

run() {
  declare -F "task_${1:-}" >/dev/null || { usage >&2; exit 2; }
  "task_$1" "${@:2}"
}

run "$@"
