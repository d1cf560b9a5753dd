/* Tests what only Windows has: drives, shares, UTF-16 names, files that others hold open, and WGL. */
#include "../system.h"

#include "core/os.h"
#include "core/path.h"
#include "gpu/gl/gl_context.h"

#include <locale.h>
#include <string.h>
#include <time.h>
#include <windows.h>

#define FOLDER "材质 é 🐎"
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument becomes part of a string */
#define TEXTURED(path) \
    JSON({"shader" : "PBR", "parameters" : {"albedo" : {"type" : "texture", "value" : path}}})
/* NOLINTEND(bugprone-macro-parentheses) */

static const host PLAIN = {0};
static arena scratch = {.host = &PLAIN};
static hm_context *context;

static bool equal(const char *a, const char *b) {
    return a && strcmp(a, b) == 0;
}

static void write_file(const char *path, const char *text) {
    OK(os_replace_file(&PLAIN, path, text, strlen(text)));
}

static bool holds(const char *path, const char *text) {
    buffer contents = {.host = &PLAIN};
    bool is_equal = os_read_file(path, 100, &contents) == HM_OK && equal(contents.data, text);
    buffer_free(&contents);
    return is_equal;
}

static hm_status load(const char *path, hm_boundary boundary) {
    hm_material material;
    return hm_material_load(context, DESC(load_desc, .path = path, .boundary = boundary), &material);
}

static hm_status add_name(void *names, os_folder_entry entry) {
    buffer_format(names, "%s%s;", entry.name, entry.is_plain_file ? "" : "/");
    return HM_OK;
}

static const char *names_in(const char *folder) {
    buffer names = {.host = &PLAIN};
    OK(os_list_folder(folder, add_name, &names));
    const char *text = arena_string(&scratch, buffer_text(&names));
    buffer_free(&names);
    return text;
}

static void test_a_path_is_never_split_above_its_root(void) {
    static const char *const CASES[][4] = {
        /* path, folder, name, simplified */
        {"C:\\a\\b.png", "C:\\a", "b.png", "C:/a/b.png"},
        {"C:/a", "C:/", "a", "C:/a"},
        {"C:/", "C:/", "", "C:/"},
        {"c:a", "c:", "a", "c:a"},
        {"C:/a\\..", "C:/a", "..", "C:/"},
        {"\\a", "\\", "a", "/a"},
        {"a\\.\\b/c", "a\\.\\b", "c", "a/b/c"},
        {"\\\\nas\\art\\a", "\\\\nas\\art\\", "a", "//nas/art/a"},
        {"//nas/art", "//nas/art", "", "//nas/art"},
        {"\\\\?\\C:\\a", "\\\\?\\C:\\", "a", "//?/C:/a"},
        {"//?/UNC/nas/art/a", "//?/UNC/nas/art/", "a", "//?/UNC/nas/art/a"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char plain[PATH_MAX_LENGTH];
        CHECK(equal(path_folder(&scratch, CASES[i][0]), CASES[i][1]));
        CHECK(equal(path_name(CASES[i][0]), CASES[i][2]));
        CHECK(path_simplify(CASES[i][0], plain) && equal(plain, CASES[i][3]));
    }
    CHECK(equal(path_join(&scratch, "C:", "a"), "C:a"));
    CHECK(equal(path_join(&scratch, "C:\\", ".\\a"), "C:\\a"));
    CHECK(equal(path_join(&scratch, "C:/a", "D:\\b"), "D:\\b"));
    CHECK(equal(path_absolute(&scratch, "\\\\nas\\art\\a\\..\\b"), "//nas/art/b"));
    CHECK(equal(path_absolute(&scratch, "\\\\?\\UNC\\nas\\art\\b"), "//nas/art/b"));
    CHECK(equal(path_absolute(&scratch, "\\\\?\\C:\\b"), "C:/b"));
}

static void test_names_are_utf8_here_and_utf16_on_disk(void) {
    os_make_folder(FOLDER);
    write_file(FOLDER "\\木.png", "wood");
    CHECK(GetFileAttributesW(L"材质 é 🐎\\木.png") != INVALID_FILE_ATTRIBUTES);
    CHECK(equal(names_in("."), FOLDER "/;") && equal(names_in(FOLDER), "木.png;"));
    CHECK(holds(FOLDER "/木.png", "wood"));
    FAILS(os_replace_file(&PLAIN, "\xFF.png", "", 0), IO);
}

static void test_each_spelling_of_a_path_loads(void) {
    write_file(FOLDER "/m.material.json", TEXTURED("木.png"));
    const char *here = os_current_folder(&scratch);
    CHECK(here[1] == ':' && !strchr(here, '\\'));
    const char *const folders[] = {".", arena_copy(&scratch, here, 2), here, here + 2,
                                   arena_format(&scratch, "//?/%s", here)};
    hm_boundary boundary;
    OK(hm_boundary_create(context, (const char *[]){FOLDER "\\"}, 1, &boundary));
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char *path = (char *)path_join(&scratch, folders[i], FOLDER "/m.material.json");
        OK(load(path, boundary));
        for (char *at = path; (at = strchr(at, '/'));)
            *at = '\\';
        OK(load(path, boundary));
    }
}

/* tools/windows/test.sh maps this share to the folder that the tests run in. */
static void test_a_share_loads(const char *folder) {
    const char *share = os_variable("HORSEMAT_TEST_SHARE");
    if (!share) {
        puts("skipped: HORSEMAT_TEST_SHARE does not name a share of the current folder");
        return;
    }
    const char *remote = arena_format(&scratch, "%s\\%s\\" FOLDER, share, folder);
    OK(load(path_join(&scratch, remote, "m.material.json"), (hm_boundary){0}));
    write_file(path_join(&scratch, remote, "sent.txt"), "sent");
    CHECK(holds(FOLDER "/sent.txt", "sent") && strstr(names_in(remote), "sent.txt;"));
}

static void test_a_boundary_may_be_a_whole_drive(void) {
    hm_boundary drive;
    OK(hm_boundary_create(context, (const char *[]){arena_copy(&scratch, os_current_folder(&scratch), 3)}, 1,
                          &drive));
    OK(load(FOLDER "/m.material.json", drive));
}

static void test_wrong_letter_case_fails_as_on_linux(void) {
    write_file("Wood.png", "");
    write_file("case.material.json", TEXTURED("wood.png"));
    CHECK(load("case.material.json", (hm_boundary){0}) != HM_OK && strstr(hm_error_message(), "letter case"));
}

static void test_a_path_may_be_longer_than_max_path(void) {
    const char *folder = "long";
    for (os_make_folder(folder); strlen(folder) < (size_t)3 * MAX_PATH; os_make_folder(folder))
        folder = arena_format(&scratch, "%s/%0100d", folder, 0);
    const char *material = path_join(&scratch, folder, "m.material.json");
    write_file(path_join(&scratch, folder, "a.png"), "");
    write_file(material, TEXTURED("a.png"));
    OK(load(material, (hm_boundary){0})); /* a boundary needs the real path, which Wine 8 cannot give here */
    CHECK(strstr(names_in(folder), "a.png;"));
    FAILS(os_replace_file(&PLAIN, arena_format(&scratch, "%05000d", 0), "", 0), IO);
}

static void test_what_is_no_file_is_refused(void) {
    static const char *const SPECIAL[] = {"NUL", "con", "\\\\.\\pipe\\horsemat-test"};
    buffer contents = {.host = &PLAIN};
    for (size_t i = 0; i < COUNT_OF(SPECIAL); i++) {
        CHECK(os_stat(SPECIAL[i]).kind == OS_SPECIAL);
        FAILS(os_read_file(SPECIAL[i], 100, &contents), IO);
        FAILS(os_replace_file(&PLAIN, SPECIAL[i], "", 0), IO);
    }
    FAILS(os_read_file(FOLDER, 100, &contents), IO);
    FAILS(os_read_file("what?.png", 100, &contents), NOT_FOUND);
    FAILS(os_list_folder("absent", add_name, &contents), NOT_FOUND);
    CHECK(os_stat("").kind == OS_NOTHING && !os_stat("").error);
}

static void close_soon(void *file) {
    Sleep(50);
    CloseHandle(file);
}

static void replace_held_file(void *unused) {
    (void)unused;
    write_file("held/a", "new");
}

static void test_a_replacement_waits_for_a_reader_but_not_for_ever(void) {
    os_make_folder("held");
    write_file("held/a", "old");
    const uint64_t stamp = os_stat("held/a").stamp;
    HANDLE file = CreateFileW(L"held\\a", GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    CHECK(file != INVALID_HANDLE_VALUE);
    FAILS(os_replace_file(&PLAIN, "held/a", "new", 3), IO);
    CHECK(holds("held/a", "old") && equal(names_in("held"), "a;") && os_stat("held/a").stamp == stamp);
    os_run_together(replace_held_file, close_soon, file);
    CHECK(holds("held/a", "new") && equal(names_in("held"), "a;") && os_stat("held/a").stamp != stamp);
    CHECK(llabs(os_stat("held/a").modified - time(NULL)) < 60);
}

static void test_numbers_ignore_the_locale(void) {
    char local[8];
    CHECK(setlocale(LC_ALL, "German") && snprintf(local, sizeof local, "%.1f", 0.5) && equal(local, "0,5"));
    CHECK(
        equal(arena_format(&scratch, "%g %zu %.1e", 0.5, (size_t)1 << 40, 1e5), "0.5 1099511627776 1.0e+05"));
    CHECK(os_parse_number("2.25", NULL) == 2.25);
    CHECK(setlocale(LC_ALL, "C"));
    status_set_message("%05000d", 0);
    CHECK(strlen(status_message()) == STATUS_MESSAGE_SIZE - 2); /* less the last character */
}

static void do_nothing(void *unused) {
    (void)unused;
}

static void open_device(void *device) {
    OK(hm_device_create(context, DESC(device_desc, .backend = HM_BACKEND_GL), device));
}

static void draw_red(void *device) {
    uint8_t pixel[4];
    hm_material material;
    hm_render_desc desc = {sizeof desc, .shape = HM_SHAPE_PLANE, .view = HM_VIEW_ALBEDO};
    const char *text =
        JSON({"shader" : "PBR", "parameters" : {"albedo" : {"type" : "color", "value" : [ 1, 0, 0 ]}}});
    OK(hm_material_load(context, DESC(load_desc, .text = text), &material));
    OK(hm_instance_create(context, material, &desc.instance));
    OK(hm_render(*(hm_device **)device, &desc, DESC(image, .pixels = pixel, .width = 1, .height = 1), NULL));
    CHECK(pixel[0] == 255 && pixel[1] == 0 && pixel[2] == 0);
}

static void close_device(void *device) {
    OK(hm_device_destroy(*(hm_device **)device));
}

static void test_a_device_outlives_the_thread_that_opened_it(void) {
    hm_device *device;
    os_run_together(do_nothing, open_device, &device);
    draw_red(&device);
    os_run_together(do_nothing, draw_red, &device);
    HWND window = FindWindowW(L"horsemat OpenGL", NULL);
    CHECK(window && !IsWindowVisible(window));
    os_run_together(do_nothing, close_device, &device);
    CHECK(!IsWindow(window));
}

typedef struct heap {
    long until_failure, live;
} heap;

static void *reallocate(void *user, void *memory, size_t size) {
    heap *heap = user;
    if (size && heap->until_failure-- == 0)
        return NULL;
    heap->live += (size != 0) - (memory != NULL);
    if (size)
        return realloc(memory, size);
    free(memory);
    return NULL;
}

static void test_a_context_that_runs_out_of_memory_leaves_nothing(void) {
    hm_status status = HM_ERROR_OUT_OF_MEMORY;
    for (long doomed = 0; status == HM_ERROR_OUT_OF_MEMORY; doomed++) {
        heap heap = {doomed, 0};
        const host failing = {.reallocate = reallocate, .user = &heap};
        gl_context *opened;
        status = wgl_context_open(&failing, &opened);
        if (status == HM_OK)
            opened->destroy(opened, &failing);
        CHECK(heap.live == 0 && !FindWindowW(L"horsemat OpenGL", NULL));
    }
    OK(status);
}

int main(void) {
    char folder[] = "windows-XXXXXX";
    enter_new_folder(folder);
    OK(hm_context_create(NULL, &context));
    test_a_path_is_never_split_above_its_root();
    test_names_are_utf8_here_and_utf16_on_disk();
    test_each_spelling_of_a_path_loads();
    test_a_share_loads(folder);
    test_a_boundary_may_be_a_whole_drive();
    test_wrong_letter_case_fails_as_on_linux();
    test_a_path_may_be_longer_than_max_path();
    test_what_is_no_file_is_refused();
    test_a_replacement_waits_for_a_reader_but_not_for_ever();
    test_numbers_ignore_the_locale();
    test_a_device_outlives_the_thread_that_opened_it();
    test_a_context_that_runs_out_of_memory_leaves_nothing();
    OK(hm_context_destroy(context));
    return 0;
}
