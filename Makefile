# make demo   sets up what is missing, builds, and renders the bundled materials
# make test   the same set-up, and then the linters and the tests
.PHONY: demo setup test test-setup lint test-c test-threads test-python test-vulkan test-sanitized test-slow test-platforms \
    platform-setup fuzz docs format generate wheel wheels clean
.NOTPARALLEL:

BIN := $(CURDIR)/.venv/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check --quiet
C_FILES := $(shell find libhorsemat -name '*.[ch]')
WINDOWS_FILES := %/os_windows.c %/wgl_context.c %/test_windows.c %/test_d3d12.c libhorsemat/src/gpu/d3d12/%
CLANG_FORMAT = $(shell command -v clang-format-14 || echo clang-format)
CLANG_TIDY = $(shell command -v clang-tidy-14 || echo clang-tidy)
# A third of the analyzer's usual steps for each function, which halves the linter's time.
ANALYZER_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=75000
TIDY = $(CLANG_TIDY) --quiet $(addprefix --extra-arg=,-fno-caret-diagnostics $(ANALYZER_BUDGET))
# One more than the cores, since many tests wait for other processes.
PARALLEL := -n $(shell expr $$(nproc) + 1) --maxprocesses 4 --dist loadfile --no-loadscope-reorder
PYTEST := $(BIN)/pytest $(PARALLEL)
WHEEL_TARGETS := x86_64-windows-gnu x86_64-linux-gnu.2.17 aarch64-linux-gnu.2.17
SANITIZED := build/sanitized
BACKEND_TESTS := tests/render/test_backends.py
RENDERING_TESTS := $(filter-out $(BACKEND_TESTS),$(wildcard tests/render/*.py)) tests/formats/test_gpu_textures.py \
    tests/model/test_shaders.py
# `make test` repeats only these: those that most depend on a backend, and those that are mostly about C.
REPEATED := not unsanitized and not slow
VULKAN_TESTS := $(patsubst %,tests/render/test_%.py,backends color device_textures maps occlusion renderers runtime staging)
SANITIZED_TESTS := $(wildcard tests/model/*.py) tests/formats/test_gpu_textures.py \
    $(patsubst %,tests/render/test_%.py,cpu maps occlusion runtime tangents)

# The tests draw small pictures with many shaders, so Mesa would spend longer optimising those than running them.
test-c test-threads test-python test-vulkan test-sanitized test-slow test-platforms: export GALLIVM_PERF := nopt

# These keep the tools from printing news, or looking for it.
export NO_MKDOCS_2_WARNING := 1
export DENO_NO_UPDATE_CHECK := 1

demo: setup
	$(BIN)/horsemat demo -o horsemat-demo

setup:
	tools/install-packages.sh
	test -x $(BIN)/pip || python3 -m venv .venv
	$(PIP) install 'scikit-build-core>=0.11' 'glad2>=2.0.6' cffi
	$(PIP) install --no-build-isolation --config-settings=build-dir=build/python .

test: lint test-c test-threads test-python test-vulkan test-sanitized

test-setup: setup
	tools/install-packages.sh test
	cmake -S . -B $(SANITIZED) -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1 \
	    -DHORSEMAT_TESTS=ON -DHORSEMAT_WERROR=ON -DHORSEMAT_SANITIZE=address,undefined
	$(PIP) install --no-compile -r tools/requirements.txt -r tools/requirements-docs.txt &\
	    cmake --build $(SANITIZED) && wait $$!

lint: test-setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/deno lint --quiet
	$(BIN)/deno fmt --quiet --check
	@$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)
	@echo $(filter-out $(WINDOWS_FILES),$(filter %.c,$(C_FILES))) | xargs -n 8 -P "$$(nproc)" $(TIDY) -p $(SANITIZED)
	($(BIN)/mypy && $(BIN)/mkdocs build --quiet) & tools/platforms/link-windows.sh $(SANITIZED) $(TIDY) && wait $$!

test-c: test-setup
	ctest --test-dir $(SANITIZED) --output-on-failure --parallel "$$(nproc)"

# Mesa's own threads are kept out of it. ThreadSanitizer cannot start with the address randomisation of newer kernels.
test-threads: test-setup
	cmake -S . -B build/threads -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug -DHORSEMAT_TESTS=ON \
	    -DHORSEMAT_COMPILER=OFF -DHORSEMAT_SANITIZE=thread
	cmake --build build/threads --target test_threads test_unlocked
	for name in threads unlocked; do \
	    LP_NUM_THREADS=0 MESA_SHADER_CACHE_DISABLE=true TSAN_OPTIONS=ignore_noninstrumented_modules=1 \
	    $$(setarch -R true 2>/dev/null && echo setarch -R) build/threads/libhorsemat/tests/test_$$name || exit; done

test-python: test-setup
	$(PYTEST) --ignore $(BACKEND_TESTS) -m 'not slow'

test-vulkan: test-setup
	HORSEMAT_BACKEND=vulkan VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation \
	    VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT \
	    $(PYTEST) -m '$(REPEATED)' $(VULKAN_TESTS)

# The Python tests, over the library built with ASan and UBSan. The C tests look for leaks.
test-sanitized: test-setup
	HORSEMAT_LIBRARY=$(CURDIR)/$(SANITIZED)/libhorsemat/libhorsemat.so ASAN_OPTIONS=detect_leaks=0 \
	    LD_PRELOAD="$$(cc -print-file-name=libasan.so) $$(cc -print-file-name=libstdc++.so)" \
	    $(PYTEST) --capture=sys -m '$(REPEATED)' $(SANITIZED_TESTS)

# What `make test` leaves out, to stay within 20 minutes on two cores.
test-slow: test-setup
	$(PYTEST) -m slow
	$(MAKE) test-vulkan test-sanitized REPEATED='not unsanitized' VULKAN_TESTS='$(RENDERING_TESTS) $(BACKEND_TESTS)' \
	    SANITIZED_TESTS='$(sort $(RENDERING_TESTS) $(SANITIZED_TESTS)) tests/sources/test_library.py tests/tools/test_thumbnails.py'

platform-setup: setup
	tools/install-packages.sh platforms
	$(PIP) install -r tools/requirements.txt -r tools/platforms/requirements.txt

# The first run builds the dependencies too, which takes a few minutes for each target.
wheels: platform-setup
	for target in $(WHEEL_TARGETS); do tools/platforms/build-wheel.sh $(BIN)/python $$target dist || exit; done

# The wheel for macOS only shows that the library links, so it stays out of dist/.
test-platforms: wheels
	tools/install-packages.sh test
	$(BIN)/mypy --platform win32
	tools/platforms/build-wheel.sh $(BIN)/python aarch64-macos.11.0 build/platforms/untested
	tools/platforms/test-linux.sh
	tools/platforms/test-new-mesa.sh $(PARALLEL) -m 'not unsanitized' $(RENDERING_TESTS) $(BACKEND_TESTS)
	xvfb-run --auto-servernum tools/platforms/test-windows.sh $(RENDERING_TESTS) $(BACKEND_TESTS)

fuzz: test-setup
	tools/install-packages.sh fuzz
	$(PIP) install atheris
	$(BIN)/python tools/fuzz.py

docs: setup
	$(PIP) install -r tools/requirements-docs.txt
	$(BIN)/mkdocs build

format: test-setup
	$(BIN)/ruff check --fix
	$(BIN)/ruff format
	$(BIN)/deno fmt
	@$(CLANG_FORMAT) -i $(C_FILES)

# Rewrites the committed files that derive from the library: schemas, reference pages and images.
generate: setup
	$(BIN)/python tools/generate.py --images

wheel: test-setup
	tools/build-wheel.sh $(BIN)/python dist

clean:
	rm -rf .venv build dist horsemat-demo
