/* Defines the C tests' assertions. A failed check prints its location, and aborts. */
#pragma once

#include <horsemat.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(int holds, const char *condition, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\nlast message: %s\n", file, line, condition, hm_error_message());
        abort();
    }
}

#define CHECK(condition) check((condition) != 0, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == HM_OK)
#define FAILS(call, status) CHECK((call) == HM_ERROR_##status && *hm_error_message())

/* A pointer to a descriptor with its struct_size set. */
#define DESC(type, ...) (&(hm_##type){.struct_size = sizeof(hm_##type), __VA_ARGS__})

/* JSON without the backslashes. */
#define JSON(...) #__VA_ARGS__
