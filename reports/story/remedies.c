/* The same violation has several usual causes, and the remedy for one is no help with another. So
 * each remedy has a sign, something that the story tells, and the first whose sign shows is given.
 */
#include "reports/story/causes.h"

static bool tells(const struct tale *tale, uint32_t kinds, int detail)
{
    for (const struct note *note = tale->notes; note < tale->notes + tale->count; note++) {
        if (note->told && (KIND(note->event.kind) & kinds) != 0 &&
            (detail < 0 || note->event.detail == detail)) {
            return true;
        }
    }
    return false;
}

static bool tells_any(const struct tale *tale,
                      bool (*shows)(const struct tale *, const struct note *))
{
    for (const struct note *note = tale->notes; note < tale->notes + tale->count; note++) {
        if (note->told && shows(tale, note)) {
            return true;
        }
    }
    return false;
}

static bool is_other_key(const struct tale *tale, const struct note *note)
{
    return note->event.kind == EVENT_ACQUIRE && note->event.lock != tale->violation->lock;
}

static bool is_intrusion(const struct tale *tale, const struct note *note)
{
    (void)tale;
    return (KIND(note->event.kind) & (KIND(EVENT_ACQUIRE) | KIND(EVENT_RELEASE))) != 0 &&
           note->owner.client >= 0 && !same_party(note->owner, party_of(&note->event));
}

static bool is_token(const struct tale *tale, const struct note *note)
{
    (void)tale;
    return note->token != NO_VALUE;
}

static bool is_endless(const struct tale *tale, const struct note *note)
{
    (void)tale;
    return (KIND(note->event.kind) & (KIND(EVENT_ACQUIRE) | KIND(EVENT_RENEW))) != 0 &&
           note->event.deadline_us == NO_VALUE;
}

static bool is_clock_fault(const struct tale *tale, const struct note *note)
{
    (void)tale;
    const struct event *event = &note->event;
    return event->kind == EVENT_FAULT && (event->detail == FAULT_CLOCK_DRIFT ||
                                          (event->detail == FAULT_CLOCK_JUMP && event->client < 0));
}

static const char *for_false_belief(const struct tale *tale)
{
    if (tells_any(tale, is_other_key)) {
        return "These clients guard one resource with different keys. Give them the same key.";
    }
    if (tells_any(tale, is_intrusion)) {
        return "One client removed or replaced another's key. Acquire with one SET NX PX, and "
               "compare the owner in the same script that deletes or overwrites.";
    }
    if (tells(tale, KIND(EVENT_VANISH), FAULT_EVICT)) {
        return "Redis dropped the key before its time, which no client can foresee. Keep locks on "
               "a server with maxmemory-policy noeviction, and fence writes with tokens.";
    }
    if (tells(tale, KIND(EVENT_VANISH), -1)) {
        return "Redis forgot a grant that it had confirmed. Persist every write, wait for replicas "
               "before counting a grant, or keep a restarted server out for one lease. Only "
               "fencing tokens protect the data in every case.";
    }
    if (tells_any(tale, is_clock_fault)) {
        return "The lease ran out sooner on Redis's clock than on the holder's. Slew clocks "
               "instead of stepping them, allow for drift, and fence writes with tokens.";
    }
    if (!tells(tale, KIND(EVENT_EXPIRE), -1) && tells(tale, KIND(EVENT_RELEASE), -1)) {
        return "The holder's own release freed the key too early: an inner one, or one that ran "
               "twice or late. Count re-entries in the client, and store an owner that is unique "
               "to each acquisition.";
    }
    if (!tells(tale, KIND(EVENT_EXPIRE), -1)) {
        return "A worker took the lock for its own when Redis had not granted it. Count an acquire "
               "only on Redis's clear yes, with an owner that is unique to the worker.";
    }
    return "A holder must stop believing before its key can expire. Give it a local deadline, "
           "counted from when its last confirmed acquire or renewal was sent, and stop the work "
           "there. Renew work that can outlast the lease.";
}

static const char *for_stale_write(const struct tale *tale)
{
    if (!tells_any(tale, is_token)) {
        return "No lease can stop a write that is already decided or on its way. Use a lock that "
               "gives each hold a growing fencing token, and have the resource refuse any token "
               "below the highest that it has seen.";
    }
    if (!tale->scenario->fencing) {
        return "No lease can stop a write that is already decided or on its way. Send the lock's "
               "fencing token with every read and write, and have the resource refuse any token "
               "below the highest that it has seen (resource: {fencing: true}).";
    }
    return "Fencing is on, but the tokens did not put these holds in order. Every client must use "
           "tokens, drawn in the script that grants the lock, from a counter that never goes back.";
}

static const char *for_foreign_release(const struct tale *tale)
{
    if (tells(tale, KIND(EVENT_COMMAND), -1)) {
        return "The key can change hands between a check and a delete. Compare the owner and "
               "delete in one script.";
    }
    return "Release only your own key: store an owner that is unique to the acquisition, and "
           "compare it and delete in one script.";
}

static const char *for_foreign_renewal(const struct tale *tale)
{
    if (tells(tale, KIND(EVENT_RENEW), OP_ACQUIRE)) {
        return "A failed acquire must leave the key alone. Set the key and its TTL in one command: "
               "SET NX PX.";
    }
    return "Renew only your own key: store an owner that is unique to the acquisition, and compare "
           "it and set the TTL in one script.";
}

static const char *for_token_order(const struct tale *tale)
{
    if (tells(tale, KIND(EVENT_FAULT), FAULT_CRASH) ||
        tells(tale, KIND(EVENT_FAULT), FAULT_FAILOVER)) {
        return "The counter went back when Redis lost data. Persist and replicate it before a "
               "grant counts, or take the greater of counter + 1 and Redis's time.";
    }
    return "Draw the token in the same script that grants the lock, from a counter that is never "
           "deleted or expired. A client's clock is no source of tokens.";
}

static const char *for_overlong_lease(const struct tale *tale)
{
    if (tells_any(tale, is_endless)) {
        return "A key without a TTL stays for ever if its owner dies. Set the key and its TTL in "
               "one command (SET NX PX), and never rewrite it without one.";
    }
    return "Set the TTL to the lease instead of adding to what is left, as a relative time, and "
           "check its unit: EX and EXPIRE take seconds, PX and PEXPIRE milliseconds.";
}

static const char *for_missed_renewal(const struct tale *tale)
{
    if (tells(tale, KIND(EVENT_FAULT), -1)) {
        return "Renewal must outlive a passing fault. After an error or a timeout, try again "
               "promptly, for as long as the lease may still be alive.";
    }
    return "Renew every hold from its grant to its outermost release, at about a third of the "
           "lease, and don't let another lock's release or a slow call stop the watchdog.";
}

static const char *for_abandoned_key(const struct tale *tale)
{
    if (tells_any(tale, is_endless)) {
        return for_overlong_lease(tale);
    }
    if (tale->violation->property == PROPERTY_LEAK && tells(tale, KIND(EVENT_RENEW), -1)) {
        return "Something goes on renewing a key that nobody uses. Stop the watchdog whenever the "
               "hold ends: when a release fails, an acquire is cancelled or the worker dies.";
    }
    if (!tells(tale, HOLD_ENDS, -1)) {
        return "An acquire that times out or is cancelled may still have run. Recognise your own "
               "key when you try again, and release it when you give up.";
    }
    return "The hold is over but its key stays, so others wait for nothing. Release whenever the "
           "work ends, undo every re-entry, and try a failed release again.";
}

static const char *for_stall(const struct tale *tale)
{
    (void)tale;
    return "A wake-up can be missed, and an expiry sends none. Subscribe before the last attempt, "
           "try again after reconnecting, and never sleep longer than the key's remaining TTL.";
}

const char *violation_remedy(const struct tale *tale)
{
    static const char *(*const remedies[PROPERTY_COUNT])(const struct tale *) = {
        [PROPERTY_OVERLAP] = for_false_belief,
        [PROPERTY_STALE_WRITE] = for_stale_write,
        [PROPERTY_SILENT_LOSS] = for_false_belief,
        [PROPERTY_FOREIGN_RELEASE] = for_foreign_release,
        [PROPERTY_FOREIGN_RENEWAL] = for_foreign_renewal,
        [PROPERTY_TOKEN_ORDER] = for_token_order,
        [PROPERTY_OVERLONG_LEASE] = for_overlong_lease,
        [PROPERTY_MISSED_RENEWAL] = for_missed_renewal,
        [PROPERTY_ORPHAN] = for_abandoned_key,
        [PROPERTY_LEAK] = for_abandoned_key,
        [PROPERTY_STALL] = for_stall,
    };
    return remedies[tale->violation->property](tale);
}
