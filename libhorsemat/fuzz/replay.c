/* Runs a fuzz target on each file that is named, with no fuzzer. */
#include "core/os.h"
#include "fuzz.h"

int main(int count, char **arguments) {
    CHECK(count > 1);
    for (int i = 1; i < count; i++) {
        buffer file = {.host = &(host){0}};
        OK(os_read_file(arguments[i], SIZE_MAX, &file));
        void *exact = malloc(MAX(file.size, 1)); /* so that a sanitizer sees a read past the end */
        memcpy(exact, file.data, file.size);
        puts(arguments[i]);
        LLVMFuzzerTestOneInput(exact, file.size);
        free(exact);
        buffer_free(&file);
    }
    return 0;
}
