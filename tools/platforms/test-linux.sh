#!/bin/bash
# Tests the Linux wheels' libraries: on the oldest glibc that their tag promises, and on Arm under QEMU.
cd "$(dirname "$0")/../.." && . tools/platforms/common.sh

x86=$out/x86_64-linux-gnu.2.17/horsemat
ctest --test-dir "$x86" --output-on-failure --parallel "$(nproc)" --exclude-regex test_out_of_memory

# The pictures to match are those of the library that the system's own compiler built.
cc -Ilibhorsemat/include libhorsemat/tests/draw_presets.c -Lbuild/python/libhorsemat -lhorsemat -o "$out/draw_presets"
draw_presets native cpu env LD_LIBRARY_PATH=build/python/libhorsemat "$out/draw_presets"

conda "$out/old-glibc" sysroot_linux-64=2.17
glibc=$out/old-glibc/x86_64-conda-linux-gnu/sysroot/lib64
rm -rf "$out/unpacked"
"$bin/python" -m zipfile --extract dist/horsemat-*manylinux_2_17_x86_64.whl "$out/unpacked"
# The wheel's libraries come first, and every name in them is looked up at once.
draw_presets old-glibc cpu sh -c 'LD_BIND_NOW=1 LD_PRELOAD=$0 exec "$@"' \
    "$out/unpacked/horsemat/libhorsemat.so $out/unpacked/horsemat/libhorsemat_compiler.so" \
    "$glibc/ld-linux-x86-64.so.2" --library-path "$glibc" "$x86/libhorsemat/tests/draw_presets"
compare_pictures native old-glibc

arm=$out/aarch64-linux-gnu.2.17/horsemat/libhorsemat/tests
qemu=(qemu-aarch64-static -L /usr/aarch64-linux-gnu)
for name in kernels jpeg images parts cooking getters; do
    echo "test_$name on Arm"
    (cd "$arm" && "${qemu[@]}" "./test_$name")
done
draw_presets arm cpu "${qemu[@]}" "$arm/draw_presets"
compare_pictures native arm
