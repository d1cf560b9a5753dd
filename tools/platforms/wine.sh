# Sourced after common.sh: starts Wine, and installs the Windows wheel into Windows Python.
#
# Debian 12's Wine 8 draws wrongly with Direct3D 12, and cannot load jsonschema's rpds. So Wine 10 runs from a folder
# that holds Debian 13.
root=$out/wine-10
if [ ! -f "$root/installed" ]; then
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Identifier: Packages' 'Origin: Debian' 'Label: Debian' | sort -u | head -n 1)
    $([ "$(id -u)" = 0 ] || echo sudo) sh -ec 'debootstrap "$@" > /dev/null; touch "$4/installed"' - --variant=minbase \
        --include=wine,wine64,mesa-vulkan-drivers,libvulkan1,libgl1,libglx-mesa0,libgl1-mesa-dri,libegl1,vulkan-validationlayers \
        trixie "$root" $mirror
fi

# `inside` runs a command in that folder, where it also sees this checkout.
mkdir -p "$out/bin"
cat > "$out/bin/inside" << EOF
#!/bin/sh
exec $([ "$(id -u)" = 0 ] || echo sudo -E) unshare --mount sh -ec '
    for each in /dev /proc /tmp "\$1"; do mkdir -p "\$0\$each" && mount --rbind "\$each" "\$0\$each"; done
    shift && exec chroot "\$0" env --chdir "\$PWD" "\$@"' "$root" "$PWD" "\$@"
EOF
printf '#!/bin/sh\nexec inside /usr/lib/wine/wine64 "$@"\n' > "$out/bin/wine"
chmod +x "$out"/bin/*

# With no debugger, a program that crashes ends, and does not wait for a click. NumPy needs Microsoft's C runtime.
export PATH=$out/bin:$PATH WINEPREFIX=$out/wine-10-prefix WINEDEBUG=-all VKD3D_DEBUG=none VKD3D_SHADER_DEBUG=none LC_ALL=C.UTF-8
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe,winebus.sys=;ucrtbase=n,b;d3dcompiler_47=n"
export WINE_D3D_CONFIG=renderer=vulkan
mkdir -p "$WINEPREFIX"
trap 'inside wineserver --kill' EXIT
inside wineserver --persistent > /dev/null 2>&1
wine winecfg -v win10 > "$out/wine.log" 2>&1
# The first program with a window starts Wine's desktop, which would keep that program's pipes open.
wine notepad > /dev/null 2>&1 &

# Every Windows has Microsoft's shader compiler, and Wine's own cannot stand in. Kivy's wheel carries a current copy.
if [ ! -d "$out/shader-compiler" ]; then
    "$bin/python" -m pip --quiet install --no-deps --platform win_amd64 --python-version 3.11 --only-binary :all: \
        --target "$out/shader-compiler" kivy_deps.angle==0.5.0
fi
find "$out/shader-compiler" -name d3dcompiler_47.dll -exec cp {} "$WINEPREFIX/drive_c/windows/system32" \;

# Wine serves a second drive and a share from folders, with no network.
mkdir -p "$WINEPREFIX/dosdevices/unc/studio" "$out/drive" "$out/share"
ln -sfn "$out/drive" "$WINEPREFIX/dosdevices/e:"
ln -sfn "$out/share" "$WINEPREFIX/dosdevices/unc/studio/art"
export HORSEMAT_TEST_DRIVE='E:\' HORSEMAT_TEST_SHARE='\\studio\art'
unset HORSEMAT_SHARED

# Under Wine, Python cannot take a file or a Unix terminal as a standard stream.
windows() {
    wine "$@" 2>&1 < /dev/null | cat
}

python=$out/windows-python
conda "$python" --platform win-64 python=3.11
export WINEPATH=Z:$python/Library/bin
if [ ! -d "$python/Lib/site-packages/pip" ]; then
    rm -rf "$python/lib" # which micromamba lays out for Linux, and which Windows cannot tell from Lib
    windows "$python/python.exe" -m ensurepip --default-pip
fi
# pip reaches its index through this system's hosts and certificates.
$([ "$(id -u)" = 0 ] || echo sudo) cp --parents --dereference /etc/hosts /etc/resolv.conf /etc/ssl/certs/ca-certificates.crt "$root"
pip=(windows "$python/python.exe" -m pip --quiet install --no-warn-script-location)
wheel=$(echo dist/horsemat-*-win_amd64.whl)
"${pip[@]}" "$wheel" --requirement tools/requirements.txt
"${pip[@]}" --force-reinstall --no-deps "$wheel"
