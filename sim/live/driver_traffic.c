/* A library doesn't say why it sends a command, so that is told from the key that the command names
 * and from what the process's workers are doing with that lock. */
#include "sim/live/driver.h"
#include "sim/live/verb.h"
#include "sim/live/watch.h"

static enum operation operation_of(const struct seat *seat)
{
    if (seat->id == 0) {
        return seat->holds ? OP_RENEW : OP_NONE;
    }
    return seat->answer == REPORT_ACQUIRED   ? OP_ACQUIRE
           : seat->answer == REPORT_RELEASED ? OP_RELEASE
                                             : OP_RENEW;
}

/* With several workers at one lock, a short call is likelier to be talking than a long wait. */
static int likelihood(const struct seat *seat)
{
    if (seat->id == 0) {
        return seat->holds;
    }
    return seat->answer == REPORT_ACQUIRED && seat->has_sent ? 2 : 3;
}

/* With no lock named, only a call in progress is a candidate. */
static struct seat *likeliest_seat(const struct driver *driver, int lock)
{
    struct seat *best = NULL;
    for (struct seat *seat = driver->seats; seat < driver->seats + driver->group->threads; seat++) {
        if ((lock >= 0 ? seat->call.lock == lock : seat->id != 0) &&
            likelihood(seat) > (best != NULL ? likelihood(best) : 0)) {
            best = seat;
        }
    }
    return best;
}

/* An operation begins again whenever its first command comes again: in each attempt to acquire, in
 * each renewal, and as EVAL after EVALSHA. */
static bool begins_operation(struct seat *seat, struct slice name)
{
    guint hash = 1;
    for (size_t i = 0; i < name.size; i++) {
        hash = hash * 33 + (guchar)g_ascii_toupper(name.bytes[i]);
    }
    hash = slice_is(name, "EVAL") || slice_is(name, "EVALSHA") ? 1 : hash;
    seat->first_command = seat->first_command != 0 ? seat->first_command : hash;
    return seat->first_command == hash;
}

struct purpose driver_purpose(struct driver *driver, struct slice command)
{
    struct purpose purpose = {.actor = -1, .lock = -1};
    struct slice name;
    resp_next(&command, &name);
    unsigned traits = verb_traits(name);
    purpose.overhead = (traits & VERB_OVERHEAD) != 0;
    for (struct slice word;
         (traits & VERB_KEYLESS) == 0 && purpose.lock < 0 && resp_next(&command, &word);) {
        purpose.lock = watch_lock_of(driver->live->watch, word);
    }
    driver->last_command_us = g_get_monotonic_time();
    driver->has_used_redis |= !purpose.overhead;
    driver->has_named_a_key |= purpose.lock >= 0;
    struct seat *seat = purpose.overhead ? NULL : likeliest_seat(driver, purpose.lock);
    if (seat != NULL) {
        purpose.operation = operation_of(seat);
        purpose.first = purpose.lock >= 0 && begins_operation(seat, name);
        seat->has_sent = true;
        /* With one worker there is no doubt whose key it will be, so that can end with the worker.
         */
        if (driver->group->threads == 1 && purpose.operation == OP_ACQUIRE) {
            purpose.actor = seat->call.actor;
        }
    }
    return purpose;
}
