#include "sim/live/owners.h"

#include <stdlib.h>

/* For each lock. A replica that is further behind than this inherits no owner. */
#define SIGHTINGS_KEPT 65536

struct sighting {
    guint value_hash;
    struct sender owner;
    int64_t expires_ms;
};

struct owners {
    GPtrArray *locks; /* for each, a GArray of sightings, oldest first */
};

struct owners *owners_new(int lock_count)
{
    struct owners *owners = g_new(struct owners, 1);
    owners->locks = g_ptr_array_new_full(lock_count, (GDestroyNotify)g_array_unref);
    for (int lock = 0; lock < lock_count; lock++) {
        g_ptr_array_add(owners->locks, g_array_new(FALSE, FALSE, sizeof(struct sighting)));
    }
    return owners;
}

void owners_free(struct owners *owners)
{
    if (owners != NULL) {
        g_ptr_array_unref(owners->locks);
        g_free(owners);
    }
}

static int64_t expires_ms_of(const struct probe *probe)
{
    return probe->pttl_ms >= 0 ? probe->clock_ms + probe->pttl_ms : 0;
}

void owners_note(struct owners *owners, const struct probe *probe, guint value_hash,
                 struct sender owner)
{
    GArray *sightings = owners->locks->pdata[probe->lock];
    if (sightings->len == 2 * SIGHTINGS_KEPT) {
        g_array_remove_range(sightings, 0, SIGHTINGS_KEPT);
    }
    struct sighting sighting = {value_hash, owner, expires_ms_of(probe)};
    g_array_append_val(sightings, sighting);
}

bool owners_find(const struct owners *owners, const struct probe *probe, guint value_hash,
                 struct sender *owner)
{
    const GArray *sightings = owners->locks->pdata[probe->lock];
    int64_t nearest_ms = INT64_MAX;
    for (guint i = 0; i < sightings->len; i++) {
        const struct sighting *sighting = &g_array_index(sightings, struct sighting, i);
        int64_t apart_ms = llabs(sighting->expires_ms - expires_ms_of(probe));
        if (sighting->value_hash == value_hash && apart_ms <= nearest_ms) {
            nearest_ms = apart_ms;
            *owner = sighting->owner;
        }
    }
    return nearest_ms != INT64_MAX;
}
