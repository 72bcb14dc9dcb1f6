/* The public calls on locks. Each checks its arguments, becomes one call of the core, and words the
 * result. A thread can't be cancelled inside one, since the core points into its stack. */
#include <string.h>

#include "lib/runtime/failure.h"
#include "lib/runtime/process.h"
#include "lib/runtime/settings.h"
#include "lib/runtime/system.h"

/* A message quotes no more of a name, to leave room for the reason. */
#define QUOTED_NAME_BYTES 120

static enum wl_code fail_on(struct wl_error *error, enum wl_code code, const char *action,
                            const char *name, const char *cause)
{
    if (name == NULL) {
        return wl_fail(error, code, "cannot %s: %s", action, cause);
    }
    int size = (int)strnlen(name, QUOTED_NAME_BYTES);
    while (size > 0 && (name[size] & 0xC0) == 0x80) {
        size--; /* back to the start of a UTF-8 character */
    }
    return wl_fail(error, code, "cannot %s '%.*s%s': %s", action, size, name,
                   name[size] != '\0' ? "..." : "", cause);
}

/* WL_OK if the call may go to the core. */
static enum wl_code admit(const struct wl_client *client, struct wl_call *call, const char **cause)
{
    if (client == NULL || call->name == NULL) {
        *cause = client == NULL ? "the client is NULL" : "the name is NULL";
        return WL_INVALID;
    }
    if (client->inherited) {
        *cause = "the client belongs to the parent process; open another after fork";
        return WL_CLOSED;
    }
    if (wl_client_is_calling_back(client)) {
        *cause = "a callback must not wait for Redis";
        return WL_INVALID;
    }
    call->name_size = strlen(call->name);
    call->owner = wl_process_owner();
    *cause = "out of memory";
    return call->owner != 0 ? WL_OK : WL_SYSTEM;
}

static enum wl_code perform(struct wl_client *client, struct wl_waiter *waiter, const char *action,
                            struct wl_error *error)
{
    struct wl_call *call = &waiter->call;
    const char *cause = NULL;
    enum wl_code code = admit(client, call, &cause);
    if (code != WL_OK) {
        return fail_on(error, code, action, call->name, cause);
    }
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    wl_client_enter(client);
    if (waiter->canceller != NULL && waiter->canceller->cancelled) {
        code = WL_CANCELLED;
        cause = "the wait was cancelled";
    } else {
        wl_client_call(client, waiter);
        code = call->code;
        cause = call->cause;
    }
    wl_client_leave(client);
    pthread_setcancelstate(cancel_state, NULL);
    return code == WL_OK ? wl_succeed(error) : fail_on(error, code, action, call->name, cause);
}

static enum wl_code perform_on_hold(struct wl_client *client, struct wl_waiter *waiter,
                                    const char *action, struct wl_hold *hold,
                                    struct wl_error *error)
{
    enum wl_code code = perform(client, waiter, action, error);
    if (hold != NULL) {
        *hold = wl_hold_of(waiter->call.name,
                           code == WL_OK ? &waiter->call.hold : &(struct wl_hold_state){0});
    }
    return code;
}

enum wl_code wl_lock(struct wl_client *client, const char *name,
                     const struct wl_lock_options *options, struct wl_hold *hold,
                     struct wl_error *error)
{
    static const struct wl_lock_options patient = {.wait_ms = WL_FOREVER};
    options = options != NULL ? options : &patient;
    if (options->wait_ms < 0 || options->fixed_lease_ms < 0) {
        return fail_on(error, WL_INVALID, "lock", name,
                       options->wait_ms < 0 ? "wait_ms is negative; WL_FOREVER waits for ever"
                                            : "fixed_lease_ms is negative");
    }
    struct wl_waiter waiter = {
        .call = {.kind = WL_CALL_ACQUIRE,
                 .name = name,
                 .wait_us = wl_us_of_ms(options->wait_ms),
                 .lease_us = wl_us_of_ms(options->fixed_lease_ms)},
        .canceller = options->canceller,
    };
    return perform_on_hold(client, &waiter, "lock", hold, error);
}

void wl_cancel(struct wl_client *client, struct wl_canceller *canceller)
{
    if (client == NULL || canceller == NULL || client->inherited) {
        return;
    }
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    wl_client_enter(client);
    canceller->cancelled = true;
    struct wl_waiter *waiter;
    LIST_FOREACH(waiter, &client->waiters, in_client)
    {
        if (waiter->canceller == canceller) {
            wl_core_cancel(client->core, client->now_us, &waiter->call);
        }
    }
    wl_client_leave(client);
    pthread_setcancelstate(cancel_state, NULL);
}

enum wl_code wl_unlock(struct wl_client *client, const char *name, struct wl_error *error)
{
    struct wl_waiter waiter = {.call = {.kind = WL_CALL_RELEASE, .name = name}};
    return perform(client, &waiter, "unlock", error);
}

enum wl_code wl_extend(struct wl_client *client, const char *name, struct wl_hold *hold,
                       struct wl_error *error)
{
    struct wl_waiter waiter = {.call = {.kind = WL_CALL_EXTEND, .name = name}};
    return perform_on_hold(client, &waiter, "extend", hold, error);
}

enum wl_code wl_inspect(struct wl_client *client, const char *name, struct wl_lock_state *state,
                        struct wl_error *error)
{
    enum { PTTL_ABSENT = -2, PTTL_NO_EXPIRY = -1 };
    if (state == NULL) {
        return fail_on(error, WL_INVALID, "inspect", name, "there is no place to put the state");
    }
    struct wl_waiter waiter = {.call = {.kind = WL_CALL_TIME_LEFT, .name = name}};
    enum wl_code code = perform(client, &waiter, "inspect", error);
    int64_t left_ms = waiter.call.time_left_ms;
    *state = (struct wl_lock_state){0};
    if (code == WL_OK && left_ms != PTTL_ABSENT) {
        *state = (struct wl_lock_state){true, left_ms == PTTL_NO_EXPIRY ? WL_FOREVER : left_ms};
    }
    return code;
}

enum wl_code wl_force_unlock(struct wl_client *client, const char *name, bool *was_locked,
                             struct wl_error *error)
{
    struct wl_waiter waiter = {.call = {.kind = WL_CALL_FORCE_RELEASE, .name = name}};
    enum wl_code code = perform(client, &waiter, "force open", error);
    if (was_locked != NULL) {
        *was_locked = code == WL_OK;
    }
    return code == WL_NOT_HELD ? wl_succeed(error) : code;
}

static enum wl_code look_at_own_hold(struct wl_client *client, const char *name,
                                     struct wl_hold_state *state)
{
    if (client == NULL || name == NULL || client->inherited) {
        return WL_NOT_HELD;
    }
    uint64_t owner = wl_process_owner();
    wl_client_enter(client);
    enum wl_code code =
        wl_core_inspect(client->core, client->now_us, owner, name, strlen(name), state);
    pthread_mutex_unlock(&client->mutex);
    return code;
}

bool wl_is_held(struct wl_client *client, const char *name, struct wl_hold *hold)
{
    struct wl_hold_state state;
    bool held = look_at_own_hold(client, name, &state) == WL_OK;
    if (held && hold != NULL) {
        *hold = wl_hold_of(name, &state);
    }
    return held;
}

int wl_hold_count(struct wl_client *client, const char *name)
{
    struct wl_hold_state state;
    return look_at_own_hold(client, name, &state) != WL_NOT_HELD ? state.count : 0;
}
