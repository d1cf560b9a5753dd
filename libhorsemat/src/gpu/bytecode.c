#include "gpu/bytecode.h"

#include "core/disk_cache.h"
#include "core/map.h"

uint64_t bytecode_key(const char *format, const program_source *source) {
    uint64_t hash = hash_string(0, format);
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++)
        hash = hash_string(hash, buffer_text(&source->stages[stage].text));
    return hash;
}

hm_status bytecode_find(const gpu *gpu, const gpu_program_desc *desc, uint64_t key,
                        bytecode_compiler *compile, buffer code[HM_STAGE_COUNT]) {
    const host *host = gpu->host;
    bool is_cached = true;
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++) {
        code[stage] = (buffer){.host = host};
        if (desc->source->stages[stage].text.size)
            is_cached &= disk_cache_get(desc->cache_folder, key + stage, &code[stage]);
    }
    if (is_cached)
        return HM_OK;
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++) {
        buffer_free(&code[stage]);
        code[stage] = (buffer){.host = host};
    }
    TRY(compile(gpu, desc, code));
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++) {
        TRY(buffer_status(&code[stage]));
        if (code[stage].size)
            disk_cache_put(host, desc->cache_folder, key + stage, code[stage].data, code[stage].size, "", 0);
    }
    return HM_OK;
}
