/* Acts on what a driver prints: answers and events become reports to its workers. */
#include <string.h>

#include "sim/live/driver.h"

#define QUOTED_BYTES 200

static int64_t on_host_clock(const struct driver *driver, int64_t monotonic_us)
{
    struct host *host = driver->host;
    if (monotonic_us == NO_VALUE) {
        return NO_VALUE;
    }
    int64_t ahead_us = monotonic_us - driver->live->started_us - live_now_us(driver->live);
    return host->ops->now_us(host) + (int64_t)((double)ahead_us * host->ops->rate(host));
}

void seat_deliver(void *context)
{
    struct seat *seat = context;
    while (seat->reports.length > 0) {
        g_autofree struct report *report = g_queue_pop_head(&seat->reports);
        seat->driver->host->ops->report(seat->driver->host, report);
    }
}

/* A paused worker hears no answer. News of its hold is true all the same, and only waits its turn.
 */
static void report(struct seat *seat, enum report_kind kind, const struct driver_message *message)
{
    struct driver *driver = seat->driver;
    struct host *host = driver->host;
    int64_t started_us = on_host_clock(driver, message->started_us);
    struct report report = {
        .kind = kind,
        .thread = seat->call.thread,
        .lock = seat->call.lock,
        .outcome = message->outcome,
        .token = message->token,
        .renews = message->renews && driver->group->lock.renew_every_us < FOREVER,
        .valid_until_us = on_host_clock(driver, message->valid_until_us),
        .started_us = started_us != NO_VALUE ? started_us : host->ops->now_us(host),
    };
    if (seat->reports.length == 0 &&
        (message->kind != DRIVER_ANSWER || !(seat->pausable.paused || driver->process.paused))) {
        host->ops->report(host, &report);
    } else {
        g_queue_push_tail(&seat->reports, g_memdup2(&report, sizeof report));
        host->ops->alarm_set(seat->delivery, 0);
    }
}

static void take_init_answer(struct driver *driver, const struct driver_message *message)
{
    if (message->outcome == OUTCOME_OK) {
        driver->initialised = true;
        driver->abilities = message->abilities;
        strain_forgive(driver->child->strain);
        if (driver->host != NULL) {
            driver->host->ops->alarm_set(driver->start, 0);
        }
    } else if (!driver_retries_start(driver)) {
        driver_fail(driver, driver_is_ours(driver) ? ERROR_INPUT : ERROR_RUN,
                    "refused to start: %s",
                    message->error != NULL ? message->error : "it gave no reason");
    }
}

/* With no key to watch, every hold would look like a silent loss. */
static void check_grant(struct seat *seat)
{
    struct driver *driver = seat->driver;
    if (driver->has_used_redis && !driver->has_named_a_key) {
        driver_fail(driver, ERROR_INPUT,
                    "holds a lock, but has never named the key '%s' to Redis. If the library puts "
                    "something before a lock's name, set lock.key-prefix to that",
                    driver->live->scenario->locks[seat->call.lock].key);
    }
}

static void take_call_answer(struct seat *seat, const struct driver_message *message)
{
    static const char *const abilities[] = {[REPORT_ACQUIRED] = "acquire a lock that it holds",
                                            [REPORT_EXTENDED] = "extend a hold",
                                            [REPORT_RELEASED] = "release"};
    bool outermost = seat->call.depth == 0;
    seat->id = 0;
    seat->first_command = 0;
    seat->driver->has_answered = true;
    if (message->outcome != OUTCOME_OK && g_strcmp0(message->error, "unsupported") == 0) {
        driver_fail(seat->driver, ERROR_INPUT, "cannot %s, which the scenario needs",
                    outermost && seat->answer == REPORT_ACQUIRED ? "acquire"
                                                                 : abilities[seat->answer]);
        return;
    }
    if (outermost && seat->answer != REPORT_EXTENDED) {
        seat->holds = seat->answer == REPORT_ACQUIRED && message->outcome == OUTCOME_OK;
    }
    if (seat->holds && outermost) {
        check_grant(seat);
    }
    report(seat, seat->answer, message);
}

/* These return what is wrong with the message, or NULL. */

static const char *take_answer(struct driver *driver, const struct driver_message *message)
{
    struct seat *seat = NULL;
    if (!g_hash_table_steal_extended(driver->open_ids, GSIZE_TO_POINTER(message->id), NULL,
                                     (gpointer *)&seat)) {
        return "no request with that id is waiting for an answer";
    }
    if (message->id == INIT_ID) {
        take_init_answer(driver, message);
    } else if (seat == NULL && message->outcome != OUTCOME_OK) {
        return "it had declared that it can perform this fault";
    } else if (seat != NULL && seat->id == message->id) {
        take_call_answer(seat, message);
    }
    return NULL;
}

static const char *take_event(struct driver *driver, const struct driver_message *message)
{
    static const enum report_kind kinds[] = {[DRIVER_LOST] = REPORT_LOST,
                                             [DRIVER_RENEWED] = REPORT_RENEWED,
                                             [DRIVER_VALID] = REPORT_VALID};
    if (message->thread < 1 || message->thread > driver->group->threads) {
        return "it has no such thread";
    }
    struct seat *seat = &driver->seats[message->thread - 1];
    const struct lock_spec *lock = &driver->live->scenario->locks[seat->call.lock];
    if (seat->holds &&
        (strcmp(message->lock, lock->name) == 0 || strcmp(message->lock, lock->key) == 0)) {
        report(seat, kinds[message->kind], message);
    }
    return NULL;
}

/* A time from another clock, such as the wall's, would make every verdict wrong. */
static const char *take_times(struct driver *driver, const struct driver_message *message)
{
    int64_t now_us = g_get_monotonic_time();
    if (message->valid_until_us > now_us + 1000 * driver->group->lock.lease_us + 24 * HOUR) {
        return "\"valid_until_ms\" is not on CLOCK_MONOTONIC";
    }
    if (message->at_us != NO_VALUE && message->at_us > now_us + SECOND) {
        return "\"at_ms\" is not on CLOCK_MONOTONIC";
    }
    if (message->at_us != NO_VALUE && driver->initialised) {
        live_note_stall(driver->live,
                        now_us - MAX(message->at_us, driver->child->running_since_us));
    }
    return NULL;
}

static void take_line(struct driver *driver, struct slice line)
{
    struct driver_message message;
    g_autoptr(GError) cause = NULL;
    g_autofree char *quoted = g_utf8_make_valid(line.bytes, (gssize)MIN(line.size, QUOTED_BYTES));
    const char *mistake = NULL;
    if (!driver_message_parse(line.bytes, line.size, &message, &cause)) {
        mistake = *g_strstrip(quoted) != '\0' ? cause->message : NULL;
    } else if ((mistake = take_times(driver, &message)) == NULL) {
        mistake = (message.kind == DRIVER_ANSWER ? take_answer : take_event)(driver, &message);
    }
    if (mistake != NULL) {
        driver_fail(driver, ERROR_RUN, "printed a line that makes no sense, as %s: %s", mistake,
                    quoted);
    }
    driver_message_clear(&message);
}

void driver_read_output(void *context)
{
    struct driver *driver = context;
    for (struct slice line; driver->child != NULL && driver->live->error == NULL;) {
        if (duct_take_line(driver->child->output, &line)) {
            take_line(driver, line);
        } else if (duct_input(driver->child->output).size > DRIVER_LINE_LIMIT) {
            driver_fail(driver, ERROR_RUN, "printed a line of over %d bytes", DRIVER_LINE_LIMIT);
        } else {
            return;
        }
    }
}
