name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates
      - uses: actions/checkout@v4
      - run: .ci/run

  # None of the jobs below has ever been run on GitHub.
  platforms:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --privileged # for the root that Wine 10 runs in
    timeout-minutes: 180
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates make bzip2 curl
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: make test-slow test-platforms
      - uses: actions/upload-artifact@v4
        with: { name: wheels, path: dist/*.whl }

  windows:
    needs: platforms
    runs-on: windows-latest
    timeout-minutes: 60
    defaults: { run: { shell: bash } }
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - uses: actions/download-artifact@v4
        with: { name: wheels, path: dist }
      - run: pip install dist/*-win_amd64.whl -r tools/requirements.txt
      - run: horsemat doctor
      - run: pytest -n auto --dist loadfile

  compilers:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, options: "" }
          - { os: windows-latest, options: -T ClangCL }
          - { os: macos-latest, options: "" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults: { run: { shell: bash } }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: git clone --depth 1 https://github.com/microsoft/vcpkg ../vcpkg && pip install glad2
      - run: cmake -S . -B build --toolchain ../vcpkg/scripts/buildsystems/vcpkg.cmake ${{ matrix.options }}
      - run: cmake --build build --config Release --parallel
      - if: runner.os == 'macOS'
        run: |
          CMAKE_TOOLCHAIN_FILE=$PWD/../vcpkg/scripts/buildsystems/vcpkg.cmake pip install .
          horsemat render python/horsemat/_presets/brick.material.json -o thumbs --backend cpu
