#!/bin/sh
# Cross-builds libhorsemat's dependencies as static libraries, into the folder that WINDOWS_PREFIX names.
# The sources are Debian's, so the versions are those that Linux is tested with. What is already built is kept.
set -eu
toolchain=$(realpath "$(dirname "$0")/mingw.cmake")
prefix=$WINDOWS_PREFIX
mkdir -p "$prefix/include" "$prefix/lib" "$prefix/sources/apt/lists/partial"
cd "$prefix/sources"
x86_64-w64-mingw32-gcc-win32 -dumpspecs | sed 's/-lmsvcrt/-lucrt/' > "$prefix/ucrt.specs"

# Runs apt-get on source lists of its own, which leaves the system's as they are.
apt_sources() {
    apt-get -qq -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt" -o APT::Sandbox::User="$(id -un)" "$@"
}

# Unpacks the source of a Debian package into a folder of that name.
fetch() {
    if [ ! -f apt/updated ]; then
        # shellcheck disable=SC2016
        apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' \
            "Origin: $(dpkg-vendor --query Vendor)" "Release: $(. /etc/os-release && echo "$VERSION_CODENAME")" | sort -u > apt/sources.list
        apt_sources update
        touch apt/updated
    fi
    rm -rf "$1" ./*.dsc
    apt_sources source --download-only "$1" > /dev/null
    dpkg-source --no-check -x ./*.dsc "$1" > /dev/null
}

# build PACKAGE FOLDER_WITH_CMAKELISTS [CMAKE_OPTION...]
build() {
    package=$1 folder=$2
    shift 2
    [ ! -f "$package.built" ] || return 0
    echo "Building $package for Windows"
    fetch "$package"
    cmake -S "$package/$folder" -B "$package/out" -G Ninja -Wno-dev --no-warn-unused-cli --log-level=ERROR --toolchain "$toolchain" \
        -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR:PATH=lib -DBUILD_SHARED_LIBS=OFF -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_C_FLAGS_RELEASE='-O1 -DNDEBUG' -DCMAKE_CXX_FLAGS_RELEASE='-O0 -DNDEBUG -Wa,-mbig-obj' "$@"
    cmake --build "$package/out" --target install > "$package.log" || { tail -n 40 "$package.log"; exit 1; }
    touch "$package.built"
}

# These are only headers.
(cd /usr/include && cp -rp cglm stb xxhash.h tinyexr.h "$prefix/include")

if [ ! -f "$prefix/lib/libtinyexr.a" ]; then
    x86_64-w64-mingw32-g++-win32 -D_UCRT -DTINYEXR_IMPLEMENTATION -O1 -w -x c++ -c "$prefix/include/tinyexr.h" -o tinyexr.o
    # It needs zlib, which goes into the same archive.
    cp /usr/x86_64-w64-mingw32/lib/libz.a tinyexr.a
    x86_64-w64-mingw32-ar rs tinyexr.a tinyexr.o
    mv tinyexr.a "$prefix/lib/libtinyexr.a"
fi

build cjson . -DENABLE_CJSON_TEST=OFF -DENABLE_CUSTOM_COMPILER_FLAGS=OFF -DENABLE_HIDDEN_SYMBOLS=ON -DENABLE_PUBLIC_SYMBOLS=OFF
build libjpeg-turbo . -DENABLE_SHARED=OFF -DWITH_SIMD=OFF -DWITH_TURBOJPEG=OFF
if [ ! -f "$prefix/lib/libdeflate.a" ]; then
    fetch libdeflate
    (cd libdeflate && x86_64-w64-mingw32-gcc-win32 -D_UCRT -O1 -I. -c lib/*.c lib/x86/*.c)
    cp libdeflate/libdeflate.h "$prefix/include"
    x86_64-w64-mingw32-ar rcs "$prefix/lib/libdeflate.a" libdeflate/*.o
fi
build libzstd build/cmake -DZSTD_BUILD_SHARED=OFF -DZSTD_BUILD_PROGRAMS=OFF -DZSTD_LEGACY_SUPPORT=OFF -DZSTD_MULTITHREAD_SUPPORT=OFF
build glslang . -DENABLE_GLSLANG_BINARIES=OFF -DENABLE_HLSL=OFF -DENABLE_OPT=OFF -DENABLE_SPVREMAPPER=OFF -DENABLE_CTEST=OFF \
    -DBUILD_EXTERNAL=OFF
# glslang builds this part only with its programs, which need the std::thread that this MinGW lacks.
if [ ! -f "$prefix/lib/libglslang-default-resource-limits.a" ]; then
    x86_64-w64-mingw32-g++-win32 -D_UCRT -Iglslang -c glslang/StandAlone/ResourceLimits.cpp glslang/StandAlone/resource_limits_c.cpp
    x86_64-w64-mingw32-ar rcs "$prefix/lib/libglslang-default-resource-limits.a" ResourceLimits.o resource_limits_c.o
fi
build spirv-cross . -DSPIRV_CROSS_SHARED=ON -DSPIRV_CROSS_STATIC=OFF -DSPIRV_CROSS_CLI=OFF -DSPIRV_CROSS_ENABLE_TESTS=OFF \
    -DSPIRV_CROSS_ENABLE_CPP=OFF -DSPIRV_CROSS_ENABLE_REFLECT=OFF
