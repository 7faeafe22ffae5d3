#!/usr/bin/env bash
# Runs and draws every built-in scene and example under Vulkan's validation layers, which look on the device for reads
# and writes past a buffer's end. `scripts/platforms strays` sets them up. The argument is the command `floe`.
set -euo pipefail

floe=$1 folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LAYER_GPUAV_ENABLE=1
export VK_LAYER_GPUAV_FORCE_ON_ROBUSTNESS=0 VK_LAYER_DEBUG_ACTION=VK_DBG_LAYER_ACTION_LOG_MSG
export VK_LAYER_REPORT_FLAGS=error,info VK_LAYER_LOG_FILENAME=$folder/log
# The layouts that naga gives to the vertex and fragment shaders of any wgpu program.
export VK_LAYER_MESSAGE_ID_FILTER=VUID-StandaloneSpirv-None-10684

status=0
for scene in $("$floe" scenes | awk '{ print $1 }') examples/*.toml; do
    spacing=$( (cat "$scene" 2>/dev/null || "$floe" scenes "$scene") | awk '$1 == "spacing" { print 2.5 * $3 }')
    "$floe" render "$scene" --backend gpu --spacing "$spacing" --seconds 2.5 --size 96x54 --out "$folder/picture.png" >/dev/null 2>&1
    grep -q "Validation Layer Active" "$folder/log" || { echo "the validation layers did not load" && exit 1; }
    if grep -A 3 "Validation Error" "$folder/log"; then status=1; else echo "$scene is clean"; fi
done
exit $status
