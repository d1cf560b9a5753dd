#include "material/digest.h"

#include "core/disk_cache.h"
#include "core/map.h"
#include "material/pack.h"

/* Hashes a texture's contents, and those of its options that are not in the uniform block. */
static uint64_t digest_texture(uint64_t hash, const setting *setting, const char *cache_folder) {
    const entry *entry = &setting->entry;
    const int32_t options[] = {entry->srgb,   entry->wrap[0],    entry->wrap[1],
                               entry->filter, entry->anisotropy, entry->layer};
    hash = hash_bytes(hash, options, sizeof options);
    for (size_t i = 0; i < setting->layers.count; i++)
        hash = hash_number(hash, texture_digest(setting->layers.items[i], cache_folder));
    return hash;
}

uint64_t digest_instance(const instance *instance, const char *cache_folder) {
    const shader *shader = instance_shader(instance);
    const states states = instance_states(instance);
    const uint64_t parts[] = {
        shader->hash,        instance_keywords(instance), states.cull_mode,  states.depth_test,
        states.depth_write,  states.depth_func,           states.blend_mode, (uint64_t)states.render_queue,
        states.cast_shadows, states.receive_shadows};
    char block[SHADER_MAX_BLOCK_SIZE];
    pack_instance(instance, block);
    uint64_t hash = hash_bytes(hash_bytes(BUILD_HASH, parts, sizeof parts), block, shader->block_size);
    for (size_t i = 0; i < shader->properties.count; i++) {
        const setting *setting = instance_setting(instance, &shader->properties.items[i]);
        if (setting && setting->layers.count)
            hash = digest_texture(hash_number(hash, i), setting, cache_folder);
    }
    return hash;
}

uint64_t digest_file_stamps(const instance *instance) {
    const shader *shader = instance_shader(instance);
    uint64_t hash = 0;
    for (size_t i = 0; i < shader->properties.count; i++) {
        const setting *setting = instance_setting(instance, &shader->properties.items[i]);
        for (size_t layer = 0; setting && layer < setting->layers.count; layer++)
            if (setting->layers.items[layer]->path)
                hash = hash_number(hash, texture_stamp(setting->layers.items[layer]));
    }
    return hash;
}
