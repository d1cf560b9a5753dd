#include "shader/preprocess/directives.h"

#include "shader/preprocess/condition.h"
#include "shader/preprocess/expand.h"
#include "shader/preprocess/macros.h"
#include "shader/preprocess/scan.h"

#include <stdlib.h>
#include <string.h>

static bool is_skipping(const pp_run *run) {
    return run->branches.count > 0 && run->branches.items[run->branches.count - 1] != PP_BRANCH_TAKEN;
}

static bool starts_with(pp_token token, const char *prefix) {
    return token.length >= strlen(prefix) && memcmp(token.text, prefix, strlen(prefix)) == 0;
}

/* Expands and evaluates the rest of the line. Where compilers may disagree, the result is a choice. */
static bool read_expression(pp_run *run) {
    pp_tokens written = {0}, expanded = {0};
    for (pp_token token; (token = pp_scan_in_line(run)).kind != PP_END;)
        pp_append(run, &written, token);
    run->is_in_condition = true;
    pp_expand_tokens(run, written.items, written.count, &expanded);
    run->is_in_condition = false;
    pp_statement statement = {0};
    for (size_t i = 0; i < expanded.count && pp_measure(run, &statement, expanded.items[i]); i++)
        continue;
    bool is_true = false;
    if (run->verdict == PP_OK && !pp_evaluate(&expanded, &is_true))
        is_true = pp_choose(run->choices, hash_number(0, (uintptr_t)run->use));
    host_free(run->arena.host, written.items);
    host_free(run->arena.host, expanded.items);
    return is_true;
}

static bool read_condition(pp_run *run, pp_token directive) {
    if (pp_is(directive, "if"))
        return read_expression(run);
    pp_token name = pp_scan_in_line(run);
    if (name.kind != PP_WORD)
        return pp_stop(run, PP_BAD_DIRECTIVE);
    /* A branch that held only an #extension is empty by now, and needs no choice. */
    if (strncmp(run->at + strspn(run->at, " \t\n"), "#endif", strlen("#endif")) == 0)
        return false;
    return pp_is_defined(run, name) == pp_is(directive, "ifdef");
}

static void open_branch(pp_run *run, pp_token directive) {
    pp_branch branch = PP_BRANCH_FINISHED;
    if (!is_skipping(run))
        branch = read_condition(run, directive) ? PP_BRANCH_TAKEN : PP_BRANCH_NOT_YET_TAKEN;
    if (!ARRAY_PUSH(run->arena.host, run->branches, branch))
        pp_stop(run, PP_OUT_OF_MEMORY);
}

/* Executes an #elif, an #else or an #endif. */
static void switch_branch(pp_run *run, pp_token directive) {
    if (run->branches.count == 0) {
        pp_stop(run, PP_BAD_DIRECTIVE);
        return;
    }
    pp_branch *branch = &run->branches.items[run->branches.count - 1];
    if (pp_is(directive, "endif"))
        run->branches.count--;
    else if (*branch != PP_BRANCH_NOT_YET_TAKEN)
        *branch = PP_BRANCH_FINISHED;
    else if (pp_is(directive, "else") || read_expression(run))
        *branch = PP_BRANCH_TAKEN;
}

/* Executes a directive that is not a conditional. */
static void execute_directive(pp_run *run, pp_token directive) {
    if (pp_is(directive, "define"))
        pp_define(run);
    else if (pp_is(directive, "undef"))
        pp_undefine(run);
    else if (pp_is(directive, "version"))
        pp_predefine(run, "__VERSION__", strtoul(run->at, NULL, 10));
    else if (pp_is(directive, "pragma") || pp_is(directive, "extension") || pp_is(directive, "error"))
        pp_skip_free_text(run);
    else if (directive.kind != PP_END)
        pp_stop(run, PP_BAD_DIRECTIVE);
}

static void read_directive(pp_run *run) {
    pp_begin_use(run);
    pp_token name = pp_scan_in_line(run);
    if (pp_is(name, "if") || pp_is(name, "ifdef") || pp_is(name, "ifndef"))
        open_branch(run, name);
    else if (pp_is(name, "elif") || pp_is(name, "else") || pp_is(name, "endif"))
        switch_branch(run, name);
    else if (!is_skipping(run))
        execute_directive(run, name);
    /* Mesa treats these as conditionals, and glslang does not. */
    else if (starts_with(name, "ifdef") || starts_with(name, "ifndef") || starts_with(name, "else") ||
             starts_with(name, "endif"))
        pp_stop(run, PP_BAD_DIRECTIVE);
    while (pp_scan_in_line(run).kind != PP_END)
        continue;
}

pp_token pp_read_text(pp_run *run) {
    for (;;) {
        pp_token token = pp_scan(run);
        bool is_first = !run->is_mid_line;
        run->is_mid_line = token.kind != PP_NEWLINE;
        if (is_first && pp_is(token, "#"))
            read_directive(run);
        else if (token.kind == PP_END || (token.kind != PP_NEWLINE && !is_skipping(run)))
            return token;
    }
}
