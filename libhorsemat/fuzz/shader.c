/* Shader files, and all that is generated from one that loads. */
#include "fuzz.h"

#include <cJSON.h>

static cJSON *parse(hm_context *context, hm_blob blob) {
    cJSON *json = cJSON_Parse(fuzz_text(context, blob));
    CHECK(json);
    return json;
}

static void generate(hm_context *context, hm_shader shader) {
    enum { MAX_KEYWORDS = 8 };
    hm_blob blob, stages[HM_STAGE_COUNT];
    OK(hm_shader_c_header(context, shader, &blob));
    OK(hm_shader_schema(context, shader, &blob));
    cJSON_Delete(parse(context, blob));
    OK(hm_shader_reflect(context, shader, NULL, &blob));
    cJSON *reflection = parse(context, blob);

    const char *keywords[MAX_KEYWORDS];
    hm_variant_desc variant = {sizeof variant, .keywords = keywords};
    const cJSON *keyword;
    cJSON_ArrayForEach(keyword, cJSON_GetObjectItem(reflection, "keywords")) {
        if (variant.keyword_count < MAX_KEYWORDS && cJSON_IsString(keyword))
            keywords[variant.keyword_count++] = keyword->valuestring;
    }
    CHECK(hm_shader_compile(context, shader, NULL, HM_TARGET_SOURCE, stages, HM_STAGE_COUNT) == HM_OK ||
          *hm_error_message());
    CHECK(hm_shader_compile(context, shader, &variant, HM_TARGET_SOURCE, stages, HM_STAGE_COUNT) == HM_OK ||
          *hm_error_message());
    cJSON_Delete(reflection);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_files files = {data, size};
    hm_context *context = fuzz_open(&files);
    hm_load_desc desc = {sizeof desc, FUZZ_FOLDER "first.matershader", .root = FUZZ_FOLDER};
    hm_shader shader;
    OK(hm_report_create(context, &desc.report));
    hm_status status = hm_shader_load(context, &desc, &shader);
    fuzz_check_report(context, desc.report, status);
    if (status == HM_OK)
        generate(context, shader);
    OK(hm_context_destroy(context));
    return 0;
}
