#include "sim/search/shrink/draft.h"

#include <stdlib.h>
#include <string.h>

#include "sim/scenario/load.h"
#include "sim/scenario/names.h"

struct draft *draft_new(const struct scenario *scenario)
{
    struct draft *draft = g_new(struct draft, 1);
    *draft = (struct draft){*scenario, g_array_new(FALSE, FALSE, sizeof(struct group)),
                            g_array_new(FALSE, FALSE, sizeof(struct fault_spec)),
                            g_string_chunk_new(256)};
    g_array_append_vals(draft->groups, scenario->groups, scenario->group_count);
    g_array_append_vals(draft->faults, scenario->faults, scenario->fault_count);
    return draft;
}

void draft_free(struct draft *draft)
{
    g_array_unref(draft->groups);
    g_array_unref(draft->faults);
    g_string_chunk_free(draft->names);
    g_free(draft);
}

/* Renumbers a run of clients for the loss of others. Returns whether any of it is left. */
static bool close_gap(int *first, int *count, int gap, int gap_size)
{
    int end = *first + *count;
    *first -= CLAMP(*first - gap, 0, gap_size);
    *count = end - CLAMP(end - gap, 0, gap_size) - *first;
    return *count > 0;
}

void draft_drop_clients(struct draft *draft, int first, int count)
{
    guint kept = 0;
    for (guint i = 0; i < draft->groups->len; i++) {
        struct group group = *draft_group(draft, i);
        if (close_gap(&group.first_client, &group.count, first, count)) {
            *draft_group(draft, kept++) = group;
        }
    }
    g_array_set_size(draft->groups, kept);
    kept = 0;
    for (guint i = 0; i < draft->faults->len; i++) {
        struct fault_spec fault = *draft_fault(draft, i);
        if (fault.target.kind != TARGET_CLIENTS ||
            close_gap(&fault.target.first, &fault.target.count, first, count)) {
            *draft_fault(draft, kept++) = fault;
        }
    }
    g_array_set_size(draft->faults, kept);
}

bool group_keep_lock(struct group *group, int lock)
{
    for (int i = 0; i < group->lock_count; i++) {
        if (group->locks[i] == lock) {
            group->locks += i;
            group->lock_count = 1;
            return true;
        }
    }
    return false;
}

/* Links are resolved, because `..` leads out of where a folder really is. */
static char *real_path(const char *path)
{
    char *real = realpath(path, NULL);
    return real != NULL ? real : g_canonicalize_filename(path, NULL);
}

static char *path_from(const char *folder, const char *path)
{
    g_autofree char *real = real_path(path);
    if (folder == NULL) {
        return g_steal_pointer(&real);
    }
    g_autofree char *real_folder = real_path(folder);
    g_auto(GStrv) from = g_strsplit(real_folder, "/", -1);
    g_auto(GStrv) to = g_strsplit(real, "/", -1);
    int shared = 0;
    while (from[shared] != NULL && g_strcmp0(from[shared], to[shared]) == 0) {
        shared++;
    }
    GString *relative = g_string_new(NULL);
    for (int i = shared; from[i] != NULL && from[i][0] != '\0'; i++) {
        g_string_append(relative, "../");
    }
    g_autofree char *rest = g_strjoinv("/", to + shared);
    g_string_append(relative, rest);
    g_string_prepend(relative, lock_use_is_path(relative->str) ? "" : "./");
    return g_string_free(relative, FALSE);
}

void draft_move(struct draft *draft, const char *folder)
{
    for (guint i = 0; i < draft->groups->len; i++) {
        struct lock_settings *lock = &draft_group(draft, i)->lock;
        if (lock->kind == LOCK_LUA && lock_use_is_path(lock->use)) {
            g_autofree char *path = path_from(folder, lock->use);
            lock->use = g_string_chunk_insert(draft->names, path);
        }
    }
}

char *draft_to_yaml(const struct draft *draft)
{
    g_autoptr(GArray) clients = g_array_new(FALSE, FALSE, sizeof(struct client_spec));
    for (guint i = 0; i < draft->groups->len; i++) {
        const struct group *group = draft_group(draft, i);
        for (int member = 0; member < group->count; member++) {
            g_autofree char *name = member_name(group, member);
            struct client_spec client = {g_string_chunk_insert(draft->names, name), group};
            g_array_append_val(clients, client);
        }
    }
    struct scenario scenario = draft->scenario;
    scenario.groups = draft_group(draft, 0);
    scenario.group_count = (int)draft->groups->len;
    scenario.clients = (struct client_spec *)(void *)clients->data;
    scenario.client_count = (int)clients->len;
    scenario.faults = (struct fault_spec *)(void *)draft->faults->data;
    scenario.fault_count = (int)draft->faults->len;
    return scenario_to_yaml(&scenario);
}
