#!/bin/bash
# Runs pytest on a current Mesa, with OpenGL and then with Vulkan: test-new-mesa.sh PYTEST_ARGUMENT...
cd "$(dirname "$0")/../.." && . tools/platforms/common.sh

mesa=$out/mesa
conda "$mesa" 'mesalib>=26'
echo "{\"file_format_version\": \"1.0.0\", \"ICD\": {\"library_path\": \"$mesa/lib/libEGL_mesa.so.0\"}}" > "$mesa/egl.json"
export __EGL_VENDOR_LIBRARY_FILENAMES=$mesa/egl.json VK_ICD_FILENAMES=$mesa/share/vulkan/icd.d/lvp_icd.x86_64.json

"$bin/horsemat" doctor | grep -E 'Mesa (2[6-9]|[3-9][0-9])\.'
"$bin/pytest" "$@"
HORSEMAT_BACKEND=vulkan "$bin/pytest" "$@"
