#!/bin/bash
# Tests the Windows wheel under Wine, which needs a display: test-windows.sh RENDERING_TEST...
# Those tests are run again on Direct3D 12.
cd "$(dirname "$0")/../.." && . tools/platforms/common.sh && . tools/platforms/wine.sh

build=$out/x86_64-windows-gnu/horsemat
# test_out_of_memory repeats its work for every allocation, and Wine is too slow at opening files for that.
# test_vulkan_memory takes minutes on this Mesa.
ln -sfn "$build/libhorsemat/tests" "$WINEPREFIX/dosdevices/unc/studio/tests"
HORSEMAT_TEST_SHARE='\\studio\tests' ctest --test-dir "$build" --output-on-failure --timeout 600 --exclude-regex 'test_(out_of|vulkan)_memory'

for backend in cpu gl vulkan; do
    draw_presets linux-$backend $backend inside "$out/x86_64-linux-gnu.2.17/horsemat/libhorsemat/tests/draw_presets"
    draw_presets windows-$backend $backend wine "$build/libhorsemat/draw_presets.exe"
    compare_pictures linux-$backend windows-$backend
done

# Each system runs the commands in a folder of its own. Then each reads what the other wrote.
use() (
    cd "$out/exchange/$1/材质 库" && shift
    "$@" convert downloads -o library
    "$@" convert veined_stone.mtlx -o graphs
    "$@" validate library
    "$@" render library -o thumbs --jobs 2
    "$@" gallery library -o site --size 64
    "$@" compile PBR -o compiled --target hlsl
    for format in glb gltf mtl materialx usd godot unity; do
        "$@" convert library -o "exported/$format" --to $format
    done
)
rm -rf "$out/exchange"
"$bin/python" tools/platforms/make-downloads.py "$out/exchange/linux/材质 库/downloads"
cp -r "$out/exchange/linux" "$out/exchange/windows"
(cd "$out/exchange" && windows "$python/Scripts/horsemat.exe" demo -o "演示 文件")
use linux "$bin/horsemat"
use windows windows "$python/Scripts/horsemat.exe"
(
    cd "$out/exchange"
    for folder in library graphs; do
        diff --recursive {linux,windows}/"材质 库/$folder"
    done
    # These records hash the build, or where a material's paths lead.
    for folder in exported compiled; do
        diff --recursive --exclude .horsemat {linux,windows}/"材质 库/$folder"
    done
)
take_over() (
    cd "$out/exchange/$1/材质 库" && shift
    "$@" validate library
    planned=$("$@" convert downloads -o library --dry-run)
    echo "$planned"
    [[ $planned != *"would write"* && $planned != *"would remove"* ]]
)
take_over windows "$bin/horsemat"
take_over linux windows "$python/Scripts/horsemat.exe"

# Wine may count one core where there are several. A test that hangs ends its worker, and so fails.
pytest=(windows "$python/python.exe" -m pytest -p no:cacheprovider -n $(($(nproc) + 1)) --maxprocesses 4 --dist loadfile
    -o faulthandler_timeout=600 -o faulthandler_exit_on_timeout=true)
"${pytest[@]}"
HORSEMAT_BACKEND=d3d12 "${pytest[@]}" -m 'not unsanitized' "$@"
