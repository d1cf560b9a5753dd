#!/bin/sh
# Cross-builds libhorsemat's dependencies as static libraries: build-dependencies.sh PYTHON TARGET PREFIX
# PYTHON has the ziglang package, whose Clang comes with the headers and C++ library of every target. TARGET is one of
# Zig's, such as x86_64-windows-gnu. The sources are Debian's, so the versions are those that Linux is tested with.
# Each licence goes to PREFIX/share/NAME/copyright, as in vcpkg. What is already built is kept.
set -eu
target=$2
zig=$("$1" -c 'import ziglang; print(ziglang.__path__[0])')
mkdir -p "$3/bin" "$3/include" "$3/lib"
prefix=$(realpath "$3")
sources=$(dirname "$prefix")/sources
mkdir -p "$sources/apt/lists/partial"

echo "$target" > "$prefix/target"
cp -p "$(dirname "$0")/toolchain.cmake" "$prefix"
for tool in "cc -target $target" "c++ -target $target" ar ranlib rc; do
    printf '#!/bin/sh\nexec "%s/zig" %s "$@"\n' "$zig" "$tool" > "$prefix/bin/${tool%% *}"
done
chmod +x "$prefix"/bin/*

# Runs apt-get on source lists of its own, which leaves the system's as they are.
apt_sources() {
    apt-get -qq -o Dir::Etc::SourceList="$sources/apt/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$sources/apt/lists" -o Dir::Cache="$sources/apt" -o APT::Sandbox::User="$(id -un)" "$@"
}

# Unpacks the source of a Debian package into a folder of that name.
fetch() (
    cd "$sources"
    [ ! -d "$1" ] || exit 0
    if [ ! -f apt/updated ]; then
        # shellcheck disable=SC2016
        apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' \
            "Origin: $(dpkg-vendor --query Vendor)" "Release: $(. /etc/os-release && echo "$VERSION_CODENAME")" |
            sort -u > apt/sources.list
        apt_sources update
        touch apt/updated
    fi
    apt_sources source --download-only "$1" > /dev/null
    dpkg-source --no-check -x "$1"_*.dsc "$1.part" > /dev/null
    mv "$1.part" "$1"
)

# notice NAME FILE...
notice() {
    folder=$prefix/share/$1
    shift
    mkdir -p "$folder"
    cat "$@" > "$folder/copyright"
}

# with_cmake FOLDER [OPTION...]
with_cmake() {
    folder=$1
    shift
    cmake -S "$folder" -B . -G Ninja -Wno-dev --no-warn-unused-cli --toolchain "$prefix/toolchain.cmake" \
        -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR:PATH=lib -DBUILD_SHARED_LIBS=OFF \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE='-Os -DNDEBUG -w' "$@"
    cmake --build . --target install
}

# archive NAME COMPILER [OPTION_OR_SOURCE...] is for what has no CMake project that suits.
archive() {
    name=$1 compiler=$2
    shift 2
    for argument; do
        case $argument in
            -*) options="${options:-} $argument" ;;
            *)
                # shellcheck disable=SC2086
                "$prefix/bin/$compiler" -O2 -g0 -w -fPIC -fvisibility=hidden -ffunction-sections -DNDEBUG \
                    -I"$prefix/include" ${options:-} -c "$argument" -o "$name-$(echo "$argument" | cksum | tr -d ' ').o" ;;
        esac
    done
    "$prefix/bin/ar" rcs "$prefix/lib/lib$name.a" "$name"-*.o
}

build_cjson() {
    mkdir -p "$prefix/include/cjson"
    cp "$1/cJSON.h" "$prefix/include/cjson"
    archive cjson cc -DCJSON_HIDE_SYMBOLS -DENABLE_LOCALES "$1/cJSON.c"
}

build_zlib() {
    cp "$1/zlib.h" "$1/zconf.h" "$prefix/include"
    # This zlib takes macOS for the classic Mac OS, and would define fdopen away.
    archive z cc -Dfdopen=fdopen "$1"/adler32.c "$1"/*compr*.c "$1"/crc32.c "$1"/deflate.c "$1"/inf*.c "$1"/trees.c "$1"/zutil.c
}

build_tinyexr() {
    cp "$1/tinyexr.h" "$prefix/include"
    archive tinyexr c++ "$1/tinyexr.cc"
}

build_libdeflate() {
    cp "$1/libdeflate.h" "$prefix/include"
    archive deflate cc "$1"/lib/*.c "$1"/lib/*/*.c
}

build_libzstd() {
    cp "$1/lib/zstd.h" "$1/lib/zstd_errors.h" "$prefix/include"
    archive zstd cc -DZSTD_DISABLE_ASM -DZSTDLIB_VISIBLE= -DZSTD_TRACE=0 "$1"/lib/common/*.c "$1"/lib/*compress/*.c
}

build_libjpeg_turbo() {
    with_cmake "$1" -DENABLE_SHARED=OFF -DWITH_TURBOJPEG=OFF -DREQUIRE_SIMD=ON
}

build_glslang() {
    with_cmake "$1" -DENABLE_GLSLANG_BINARIES=OFF -DENABLE_HLSL=OFF -DENABLE_OPT=OFF -DENABLE_SPVREMAPPER=OFF \
        -DENABLE_CTEST=OFF -DENABLE_PCH=OFF -DBUILD_EXTERNAL=OFF
    # glslang builds this part only with its programs.
    archive glslang-default-resource-limits c++ -I"$1" "$1/StandAlone/ResourceLimits.cpp" "$1/StandAlone/resource_limits_c.cpp"
}

build_spirv_cross() {
    with_cmake "$1" -DSPIRV_CROSS_CLI=OFF -DSPIRV_CROSS_ENABLE_TESTS=OFF -DSPIRV_CROSS_ENABLE_CPP=OFF \
        -DSPIRV_CROSS_ENABLE_REFLECT=OFF -DSPIRV_CROSS_ENABLE_UTIL=OFF
}

# These are only headers, which the system has.
(cd /usr/include && cp -rp cglm stb xxhash.h "$prefix/include")
for package in cglm stb xxhash; do
    notice $package /usr/share/doc/lib$package-dev/copyright
done

for package in cjson zlib tinyexr libdeflate libzstd libjpeg-turbo glslang spirv-cross; do
    [ ! -f "$prefix/share/$package/copyright" ] || continue
    echo "Building $package for $target"
    fetch $package
    work=$prefix/work/$package
    mkdir -p "$work"
    trap 'tail -n 40 "$work/log"' EXIT
    (cd "$work" && set -e && "build_$(echo $package | tr - _)" "$sources/$package") > "$work/log" 2>&1
    trap - EXIT
    # shellcheck disable=SC2046
    notice $package $(find "$sources/$package" -maxdepth 1 -type f \( -name 'LICENSE*' -o -name README.ijg \) | sort) \
        "$sources/$package/debian/copyright"
done
rm -rf "$prefix/work"

# The compiler links these in too.
notice zig "$zig/LICENSE"
notice libc++ "$zig/lib/libcxx/LICENSE.TXT"
case $target in *windows*) notice mingw-w64 "$zig/lib/libc/mingw/COPYING" ;; esac
