/* foreign-release and foreign-renewal: commands that change another's key. */
#include "sim/check/checker.h"

static void see_change(const struct inquiry *inquiry, const struct event *event)
{
    const struct key_facts *key = facts_key(inquiry->facts, event);
    bool changes = event->kind == EVENT_RELEASE || event->deadline_us != key->deadline_us;
    if (changes && key->owner.client >= 0 &&
        !same_party(key->owner, facts_party(inquiry->facts, event))) {
        accuse_event(inquiry, event, key->owner);
    }
}

const struct checker foreign_release_checker = {.kinds = KIND(RELEASE), .see = see_change};
const struct checker foreign_renewal_checker = {.kinds = KIND(RENEW), .see = see_change};
