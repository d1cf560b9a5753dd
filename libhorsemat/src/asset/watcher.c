#include "asset/watcher.h"

#include "asset/load.h"
#include "material/instance.h"
#include "shader/export.h"

#include <string.h>

/* A failed load is retried after this many polls, since the fix may be in a file that is not watched yet. */
enum { RETRY_POLLS = 5 };

/* Returns whether the material should be reloaded now. A changed file must stay the same for two polls, so
   that a half-written file is seldom read. */
static bool needs_reload(load_record *record) {
    uint64_t now = load_record_source_stamp(record, STAMPS_NOW), before = record->watch.polled_stamp;
    record->watch.polled_stamp = now;
    if (now != before || now == load_record_source_stamp(record, STAMPS_AT_LOAD))
        return false;
    if (now == record->watch.attempted_stamp) {
        if (record->watch.polls_until_retry == 0)
            return false;
        record->watch.polls_until_retry--;
        if (record->watch.polls_until_retry > 0)
            return false;
    }
    record->watch.attempted_stamp = now;
    return true;
}

static bool have_textures_changed(load_record *record) {
    uint64_t before = record->watch.texture_stamp ? record->watch.texture_stamp
                                                  : load_record_texture_stamp(record, STAMPS_AT_LOAD);
    record->watch.texture_stamp = load_record_texture_stamp(record, STAMPS_NOW);
    return record->watch.texture_stamp != before;
}

/* Checks the GLSL with glslang, if that is installed. Headless devices also compile it afterwards. */
static void check_glsl(definition *fresh, report *report) {
    instance *instance = instance_create(fresh);
    struct report own;
    report_init(&own, fresh->base.host);
    if (instance) {
        const variant variant = {fresh->settings.shader, instance_keywords(instance),
                                 instance_states(instance).blend_mode, .view = HM_VIEW_SHADED};
        (void)export_variant(&variant, HM_TARGET_SOURCE, 0, &own, NULL);
    }
    report_merge(report, &own);
    report_free(&own);
    object_release(instance);
}

/* Reports a failed load's diagnostics, unless they are the same as those of the last attempt. */
static void report_once(watcher *watcher, load_record *record, const report *found) {
    uint64_t error_hash = record->watch.attempted_stamp;
    for (size_t i = 0; i < found->list.count; i++)
        error_hash = hash_string(error_hash, found->list.items[i].message);
    if (error_hash != record->watch.error_hash)
        report_merge(&watcher->report, found);
    record->watch.error_hash = error_hash;
    record->watch.polls_until_retry = RETRY_POLLS;
}

/* Reloads one material, and queues the result. It is called with the lock held, and releases the lock while
   it loads. `own` is this thread's private asset cache. */
static void reload(watcher *watcher, assets *own, struct swap swap) {
    const hm_load_desc *desc = &swap.record->desc;
    bool has_names = assets_retain_named_textures(own, watcher->assets);
    os_monitor_leave(watcher->lock);
    loader loader;
    loader_init(&loader, own, desc, swap.record->boundary, NULL);
    swap.fresh = has_names ? load_material(&loader, desc->path, desc->text) : NULL;
    const shader *old = swap.record->shader, *fresh = swap.fresh ? swap.fresh->settings.shader : old;
    if (fresh->hash != old->hash)
        check_glsl(swap.fresh, &loader.report);
    os_monitor_enter(watcher->lock);
    if (fresh->hash != old->hash && !loader.report.errors)
        watcher->verify(watcher->user, old, fresh, &loader.report);
    swap.record->watch.polls_until_retry = 0;
    if (swap.fresh && !loader.report.errors && ARRAY_PUSH(own->host, watcher->swaps, swap)) {
        object_retain(swap.current);
        object_retain(swap.record);
    } else {
        report_once(watcher, swap.record, &loader.report);
        object_release(swap.fresh);
    }
    loader_free(&loader);
    assets_release_named_textures(own);
}

static void poll_files(watcher *watcher, assets *own) {
    ARRAY(swap) all = {0};
    bool has_room = ARRAY_RESERVE(own->host, all, watcher->assets->definitions.count);
    for (size_t i = 0; has_room && i < watcher->assets->definitions.count; i++) {
        definition *each = watcher->assets->definitions.items[i];
        if (object_is_alive(each))
            all.items[all.count++] = (swap){object_retain(each), NULL, object_retain(each->record)};
    }
    os_monitor_leave(watcher->lock);
    uint32_t changed_textures = 0;
    size_t due = 0;
    for (size_t i = 0; i < all.count; i++) {
        swap each = all.items[i];
        if (have_textures_changed(each.record))
            changed_textures++;
        if (needs_reload(each.record)) {
            all.items[i] = all.items[due];
            all.items[due++] = each;
        }
    }
    os_monitor_enter(watcher->lock);
    watcher->changed_textures += changed_textures;
    for (size_t i = 0; i < all.count; i++) {
        if (i < due && !watcher->is_stopping)
            reload(watcher, own, all.items[i]);
        object_release(all.items[i].current);
        object_release(all.items[i].record);
    }
    host_free(own->host, all.items);
}

static void run(void *user) {
    watcher *watcher = user;
    assets own;
    assets_init(&own, watcher->assets->host);
    os_monitor_enter(watcher->lock);
    while (!watcher->is_stopping) {
        poll_files(watcher, &own);
        os_monitor_wait_unless(watcher->lock, watcher->milliseconds, &watcher->is_stopping);
    }
    assets_free(&own);
    os_monitor_leave(watcher->lock);
}

hm_status watcher_start(watcher *watcher, uint32_t milliseconds) {
    if (watcher->is_stopping)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "another thread is stopping hot reload");
    watcher->milliseconds = milliseconds;
    return watcher->thread ? HM_OK : os_thread_start(watcher->assets->host, run, watcher, &watcher->thread);
}

static void free_swaps(watcher *watcher) {
    for (size_t i = 0; i < watcher->swaps.count; i++) {
        const swap *each = &watcher->swaps.items[i];
        object_release(each->fresh);
        object_release(each->current);
        object_release(each->record);
    }
    host_free(watcher->assets->host, watcher->swaps.items);
    memset(&watcher->swaps, 0, sizeof watcher->swaps);
}

/* Applies the queued swaps, and returns how many materials changed. It goes from the newest to the oldest, so
   that a material's newest swap makes its older ones stale. */
static uint32_t apply_swaps(watcher *watcher) {
    uint32_t count = 0;
    for (size_t i = watcher->swaps.count; i-- > 0;) {
        swap *each = &watcher->swaps.items[i];
        if (each->current->record != each->record)
            continue;
        definition_replace(each->current, each->fresh);
        each->fresh = NULL;
        count++;
    }
    free_swaps(watcher);
    return count;
}

void watcher_stop(watcher *watcher) {
    if (!watcher->thread)
        return;
    watcher->is_stopping = true;
    os_thread_finish(watcher->assets->host, &watcher->thread, watcher->lock);
    watcher->is_stopping = false;
    /* The queued reloads are discarded, so the next thread must attempt them again. */
    for (size_t i = 0; i < watcher->swaps.count; i++)
        watcher->swaps.items[i].record->watch.attempted_stamp = 0;
    free_swaps(watcher);
}

uint32_t watcher_apply(watcher *watcher, report *into) {
    uint32_t count = apply_swaps(watcher) + watcher->changed_textures;
    watcher->changed_textures = 0;
    if (into)
        report_merge(into, &watcher->report);
    else if (report_status(&watcher->report) != HM_OK)
        host_log(watcher->assets->host, HM_SEVERITY_ERROR, "%s", status_message());
    report_free(&watcher->report);
    report_init(&watcher->report, watcher->assets->host);
    return count;
}
