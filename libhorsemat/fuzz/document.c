/* Material files. One that loads must be described by a document that loads too, and packs to the same bytes.
 */
#include "fuzz.h"

enum { MAX_BLOCK = 16384 };

static const char *describe(hm_context *context, hm_material material, char block[MAX_BLOCK]) {
    hm_instance instance;
    hm_blob json;
    OK(hm_instance_create(context, material, &instance));
    OK(hm_instance_pack(context, instance, block, MAX_BLOCK, &(size_t){0}));
    OK(hm_instance_variant(context, instance, &json));
    OK(hm_instance_describe(context, instance, &json));
    return fuzz_text(context, json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_files files = {data, size};
    hm_context *context = fuzz_open(&files);
    hm_load_desc desc = {sizeof desc, FUZZ_FOLDER "first.material.json", .root = FUZZ_FOLDER};
    hm_material material;
    OK(hm_report_create(context, &desc.report));
    hm_status status = hm_material_load(context, &desc, &material);
    fuzz_check_report(context, desc.report, status);
    if (status == HM_OK) {
        char first[MAX_BLOCK] = {0}, second[MAX_BLOCK] = {0};
        desc.text = describe(context, material, first);
        OK(hm_material_load(context, &desc, &material));
        describe(context, material, second);
        CHECK(memcmp(first, second, sizeof first) == 0);
    }
    OK(hm_context_destroy(context));
    return 0;
}
