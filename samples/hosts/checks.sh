# shellcheck shell=bash
# What the hosts' `check` scripts share. Each takes the arguments PICTURE COMMAND...
picture=$1 host=("${@:2}") samples=$(dirname "${BASH_SOURCE[0]}")/..
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

fail() {
  echo "${host[*]}: $*" >&2
  exit 1
}

settings=(debug_action=VK_DBG_LAYER_ACTION_LOG_MSG "log_filename=$work/validation.log" "report_flags=error,warn")
manifest=${VK_LAYER_PATH:-/usr/share/vulkan/explicit_layer.d}/VkLayer_khronos_validation.json
if grep -qs '"validate_sync"' "$manifest"; then
  settings+=({validate_sync,syncval_shader_accesses_heuristic,syncval_load_op_after_store_op_validation}"=true")
else
  settings+=(enables=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT)
fi
printf 'khronos_validation.%s\n' "${settings[@]/=/ = }" >"$work/vk_layer_settings.txt"

# usage: draw PICTURE [OPTIONS]
# Runs the host under synchronisation validation, and leaves what it prints in $work/output.
draw() {
  rm -f "$1" "$work/validation.log"
  VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LAYER_SETTINGS_PATH=$work/vk_layer_settings.txt \
    "${host[@]}" "${@:2}" "$samples" "$1" >"$work/output" 2>&1 || fail "$(cat "$work/output")"
  [[ -e $work/validation.log ]] || fail "the validation layer did not load"
  [[ ! -s $work/validation.log ]] || fail "$(cat "$work/validation.log")"
  ! grep -E '(error|warning)\[' "$work/output" >&2 || fail "a feature has diagnostics"
}

# Checks one pixel against a linear colour.
expect() {
  local x=$1 y=$2 red=$3 green=$4 blue=$5 what=$6 close
  close=$(convert "$picture" -crop "1x1+$x+$y" -colorspace RGB \
    -format "%[fx:abs(r-$red) + abs(g-$green) + abs(b-$blue) < 0.03]" info:)
  [[ $close == 1 ]] || fail "pixel $x, $y of $picture is not $what"
}
