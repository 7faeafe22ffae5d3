#!/usr/bin/env bash
# Runs and draws every built-in scene and example under Vulkan's validation layers, which look on the device for reads
# and writes past a buffer's end. `scripts/platforms strays` sets them up. The argument is the command `floe`.
set -euo pipefail

export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LAYER_GPUAV_ENABLE=1 VK_LAYER_GPUAV_FORCE_ON_ROBUSTNESS=0
export VK_LAYER_DEBUG_ACTION=VK_DBG_LAYER_ACTION_LOG_MSG VK_LAYER_REPORT_FLAGS=error,info
# Kernels then keep to the rules for layouts. No wgpu program's vertex and fragment shaders do, so that rule is let pass.
export FLOE_STRICT_SPIRV=1 VK_LAYER_MESSAGE_ID_FILTER=VUID-StandaloneSpirv-None-10684

floe=$1
if [ $# = 1 ]; then
    # The instrumented kernels take minutes to compile, in each process.
    { "$floe" scenes | awk '{ print $1 }' && ls examples/*.toml; } | xargs -n 1 -P "$(nproc)" bash "$0" "$floe"
    exit
fi

scene=$2 folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
spacing=$( (cat "$scene" 2>/dev/null || "$floe" scenes "$scene") | awk '$1 == "spacing" { print 1.7 * $3 }')
VK_LAYER_LOG_FILENAME=$folder/log "$floe" render "$scene" --backend gpu --spacing "$spacing" --size 320x180 \
    --out "$folder/picture.png" >"$folder/said" 2>&1 || { cat "$folder/said" && exit 1; }
grep -q "Validation Layer Active" "$folder/log" || { echo "the validation layers did not load" && exit 1; }
if grep -A 2 "Validation Error" "$folder/log"; then echo "$scene has errors" && exit 1; fi
echo "$scene is clean"
