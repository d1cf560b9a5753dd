#include "shader/complexity.h"

#include "shader/builtin.h"
#include "shader/preprocess/expand.h"
#include "shader/preprocess/macros.h"

#include <string.h>

/* MAX_TOTAL_WORK limits all the runs over one stage together, counting macro steps and bytes of text. */
enum { MAX_TOTAL_WORK = 256 << 20, WORK_PER_STEP = 4, VULKAN_MACRO_VALUE = 100 };

/* Returns whether a token is the opening brace that we generate around a block of the author's statements. */
static bool is_our_brace(pp_run *run, const source *stage, pp_token token) {
    return run->frames.count == 0 && pp_is(token, "{") &&
           source_origin_of(stage, pp_locate_use(run).line).column != 0;
}

static void measure_stage(pp_run *run, const source *stage, bool is_for_spirv) {
    pp_predefine(run, "__FILE__", 0);
    if (is_for_spirv) /* glslang then defines this macro */
        pp_predefine(run, "VULKAN", VULKAN_MACRO_VALUE);
    pp_statement statement = {0};
    size_t count = 0;
    for (pp_token token; (token = pp_next(run)).kind != PP_END;) {
        if (++count > PP_MAX_TOKENS)
            pp_stop(run, PP_TOO_MANY_TOKENS);
        if (statement.brackets == 0 && is_our_brace(run, stage, token))
            statement.tokens = 0;
        else
            pp_measure(run, &statement, token);
    }
}

static place place_of_use(pp_run *run, const source *stage, const char *file) {
    text_cursor use = pp_locate_use(run);
    place place = source_origin_of(stage, use.line);
    if (!place.file || run->verdict == PP_TOO_MANY_CHOICES || builtin_is_library_file(place.file))
        return (struct place){.file = file};
    place.column = place.column ? place.column : use.column;
    return place;
}

static void report_verdict(pp_verdict verdict, place place, report *report) {
    if (verdict == PP_OUT_OF_MEMORY) {
        report->arena.failed = true;
    } else if (verdict == PP_BAD_DIRECTIVE) {
        report_add(report, DIAGNOSTIC_SHADER_COMPILE, place,
                   "this directive is unknown, malformed or out of place");
    } else if (verdict == PP_TOO_MANY_CHOICES) {
        report_add(report, DIAGNOSTIC_LIMIT, place, "too many preprocessor conditions depend on the driver");
        report_hint(report, "every combination of them is checked, so test fewer GL_ macros");
    } else {
        report_add(report, DIAGNOSTIC_LIMIT, place,
                   "this code is too long or too deeply nested for a compiler");
    }
    if (verdict == PP_STATEMENT_TOO_LARGE)
        report_hint(report, "with macros expanded, a statement may have %d tokens and %d open brackets",
                    PP_MAX_STATEMENT_TOKENS, PP_MAX_BRACKETS);
    else if (verdict == PP_TOO_MANY_TOKENS)
        report_hint(report, "with macros expanded, a stage may have %d tokens", PP_MAX_TOKENS);
    else if (verdict == PP_TOO_MANY_STEPS)
        report_hint(report, "macro expansion may process %d tokens for one use, and %d in a stage",
                    PP_MAX_STEPS_PER_USE, PP_MAX_STEPS);
    else if (verdict == PP_MACROS_TOO_DEEP)
        report_hint(report, "macros may nest %d deep, and %d deep in arguments", PP_MAX_OPEN_MACROS,
                    PP_MAX_OPEN_ARGUMENTS);
}

bool complexity_check(const source *stage, bool is_for_spirv, const char *file, report *report) {
    const char *text = buffer_text(&stage->text);
    pp_choices choices = {0};
    pp_verdict verdict;
    size_t work = 0;
    do {
        pp_run run = {.arena.host = stage->text.host,
                      .macros.host = stage->text.host,
                      .choices = &choices,
                      .at = text,
                      .use = text,
                      .cursor = text_cursor_start(text)};
        measure_stage(&run, stage, is_for_spirv);
        work += stage->text.size + WORK_PER_STEP * run.steps;
        if (choices.is_full || work > MAX_TOTAL_WORK)
            pp_stop(&run, PP_TOO_MANY_CHOICES);
        verdict = run.verdict;
        if (verdict != PP_OK)
            report_verdict(verdict, place_of_use(&run, stage, file), report);
        pp_run_free(&run);
    } while (verdict == PP_OK && pp_choices_advance(&choices));
    return verdict == PP_OK;
}
