# Sourced after common.sh: starts Wine in a prefix of its own, and installs the Windows wheel into Windows Python.

# With no debugger, a program that crashes ends, and does not wait for a click. NumPy needs Microsoft's C runtime.
export WINEPREFIX=$out/wine WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b"
mkdir -p "$WINEPREFIX"
trap 'wineserver --kill' EXIT
wineserver --persistent
wine winecfg -v win10 > "$out/wine.log" 2>&1
# The first program with a window starts Wine's desktop, which would keep that program's pipes open.
wine notepad > /dev/null 2>&1 &

# Wine serves a second drive and a share from folders, with no network.
mkdir -p "$WINEPREFIX/dosdevices/unc/studio" "$out/drive" "$out/share"
ln -sfn "$out/drive" "$WINEPREFIX/dosdevices/e:"
ln -sfn "$out/share" "$WINEPREFIX/dosdevices/unc/studio/art"
export HORSEMAT_TEST_DRIVE='E:\' HORSEMAT_TEST_SHARE='\\studio\art'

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
pip=(windows "$python/python.exe" -m pip --quiet install --no-warn-script-location)
wheel=$(echo dist/horsemat-*-win_amd64.whl)
"${pip[@]}" "$wheel" --requirement tools/requirements.txt
"${pip[@]}" --force-reinstall --no-deps "$wheel"
