#include "sim/live/driver.h"

#include <string.h>

#include "reports/text.h"
#include "sim/live/front.h"

/* Longer than any run, and short enough to count in nanoseconds. */
#define FOREVER_MS INT64_C(9000000000000)

/* A lock type's `start` has no context, and a process makes one run at a time. */
static struct live *current;

static const char *name_of(const struct driver *driver)
{
    return driver->live->scenario->clients[driver->client].name;
}

void driver_fail(struct driver *driver, enum error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) text = g_string_new(NULL);
    append_printable(text, what, FALSE);
    g_autofree char *log = driver->child != NULL ? child_log_end(driver->child) : g_strdup("");
    live_fail(driver->live, error_new(code, "the driver of %s %s. %s%s", name_of(driver), text->str,
                                      *log != '\0' ? "Its log ends:\n" : "Its log is empty", log));
}

bool driver_retries_start(struct driver *driver)
{
    const struct live *live = driver->live;
    if (driver->initialised || driver->host == NULL || driver_is_ours(driver) ||
        (live->faults_in_force == 0 && live->last_fault_us < driver->child->running_since_us)) {
        return false;
    }
    fronts_close(driver->live, driver->client);
    g_clear_pointer(&driver->child, child_kill);
    driver->host->ops->alarm_set(driver->start, driver->host->ops->now_us(driver->host) +
                                                    driver->group->lock.timeout_us);
    return true;
}

void driver_has_gone(struct driver *driver)
{
    int status = 0;
    if (driver_retries_start(driver)) {
        return;
    }
    if (!child_has_ended(driver->child, g_get_monotonic_time() + SECOND, &status)) {
        driver_fail(driver, ERROR_RUN, "closed its standard output");
    } else if (status < 0) {
        driver_fail(driver, ERROR_RUN, "died of signal %d (%s)", -status, g_strsignal(-status));
    } else if (status == ERROR_INPUT && driver->group->lock.kind == LOCK_LUA) {
        g_autofree char *log = child_log_end(driver->child);
        const char *message = g_strrstr(log, "locksim: ");
        live_fail(driver->live, error_new(ERROR_INPUT, "%s",
                                          message != NULL ? message + strlen("locksim: ") : log));
    } else {
        driver_fail(driver, ERROR_RUN, "exited with status %d", status);
    }
}

int64_t driver_send(struct driver *driver, json_t *request, struct seat *seat)
{
    json_auto_t *message = json_pack("{sI}", "id", (json_int_t)++driver->last_id);
    json_object_update_new(message, request);
    g_hash_table_insert(driver->open_ids, GSIZE_TO_POINTER(driver->last_id), seat);
    g_autofree char *line = json_dumps(message, JSON_COMPACT);
    size_t size = strlen(line);
    line[size] = '\n';
    if (driver->child != NULL && driver->child->input != NULL) {
        duct_write(driver->child->input, line, size + 1);
    }
    return driver->last_id;
}

static void on_output_ended(void *context)
{
    driver_has_gone(context);
}

static void spawn(struct driver *driver)
{
    static const struct duct_handler handler = {driver_read_output, on_output_ended};
    struct live *live = driver->live;
    const struct lock_settings *lock = &driver->group->lock;
    g_auto(GStrv) argv = driver_command_line(lock);
    g_autofree char *log_name = g_strdup_printf("%.100s-%" G_GINT64_FORMAT "-%.100s.log",
                                                live->scenario->name, live->seed, name_of(driver));
    GError *error = NULL;
    driver->child = child_start(live, argv, driver_is_ours(driver) ? NULL : lock->folder,
                                g_strdelimit(log_name, "/", '_'), &handler, driver, &error);
    if (driver->child == NULL) {
        live_fail(live, error);
        return;
    }
    driver->last_id = INIT_ID - 1;
    g_hash_table_remove_all(driver->open_ids);
    driver_send(driver, driver_init_request(driver), NULL);
    if (driver->host != NULL) {
        driver_catch_up_clocks(driver);
    }
}

static struct driver *driver_new(struct live *live, int client)
{
    const struct group *group = live->scenario->clients[client].group;
    struct driver *driver = g_new(struct driver, 1);
    *driver = (struct driver){.live = live,
                              .client = client,
                              .group = group,
                              .open_ids = g_hash_table_new(NULL, NULL),
                              .seats = g_new(struct seat, group->threads)};
    for (int i = 0; i < group->threads; i++) {
        driver->seats[i] = (struct seat){.driver = driver, .call = {.thread = i + 1}};
    }
    return live->drivers[client] = driver;
}

struct driver *driver_launch(struct live *live, int client)
{
    struct driver *driver = driver_new(live, client);
    spawn(driver);
    return driver;
}

void driver_free(struct driver *driver)
{
    fronts_close(driver->live, driver->client);
    child_kill(driver->child);
    driver->live->drivers[driver->client] = NULL;
    g_hash_table_unref(driver->open_ids);
    g_free(driver->seats);
    g_free(driver);
}

static void start_due(void *context)
{
    struct driver *driver = context;
    if (driver->initialised) {
        driver->host->ops->ready(driver->host);
    } else {
        spawn(driver);
    }
}

static void *start(struct host *host)
{
    struct driver *driver = current->drivers[host->client];
    driver = driver != NULL ? driver : driver_new(current, host->client);
    driver->host = host;
    driver->start = host->ops->alarm_new(host, (struct part){PART_PROCESS, 0}, start_due, driver);
    host->ops->alarm_set(driver->start, 0);
    for (int i = 0; i < host->group->threads; i++) {
        struct seat *seat = &driver->seats[i];
        seat->delivery =
            host->ops->alarm_new(host, (struct part){PART_WORKER, i + 1}, seat_deliver, seat);
    }
    driver_faults_prepare(driver);
    return driver;
}

static void stop(void *state)
{
    struct driver *driver = state;
    void (*alarm_free)(struct alarm *) = driver->host->ops->alarm_free;
    for (int i = 0; i < driver->group->threads; i++) {
        g_queue_clear_full(&driver->seats[i].reports, g_free);
        alarm_free(driver->seats[i].delivery);
        alarm_free(driver->seats[i].pausable.resumption);
    }
    alarm_free(driver->start);
    alarm_free(driver->process.resumption);
    alarm_free(driver->watchdog.resumption);
    driver_free(driver);
}

static void call(struct driver *driver, const struct call *call, const char *op,
                 enum report_kind answer)
{
    const struct lock_spec *lock = &driver->live->scenario->locks[call->lock];
    struct seat *seat = &driver->seats[call->thread - 1];
    json_t *request = json_pack("{sssisssssi}", "op", op, "thread", call->thread, "lock",
                                lock->name, "key", lock->key, "depth", call->depth);
    if (answer == REPORT_ACQUIRED) {
        int64_t wait_ms = MIN((call->wait_us + MILLISECOND - 1) / MILLISECOND, FOREVER_MS);
        json_object_set_new(request, "wait_ms", json_integer(wait_ms));
    }
    if (driver->group->lock.kind == LOCK_LUA) {
        json_object_set_new(request, "call",
                            json_pack("[iiI]", call->actor, call->lock, (json_int_t)call->wait_us));
    }
    seat->call = *call;
    seat->answer = answer;
    seat->called_us = g_get_monotonic_time();
    driver->first_call_us = driver->first_call_us != 0 ? driver->first_call_us : seat->called_us;
    seat->has_sent = false;
    seat->first_command = 0;
    seat->id = driver_send(driver, request, seat);
}

static void acquire(void *state, const struct call *made)
{
    call(state, made, "acquire", REPORT_ACQUIRED);
}

static void extend(void *state, const struct call *made)
{
    call(state, made, "extend", REPORT_EXTENDED);
}

static void release(void *state, const struct call *made)
{
    call(state, made, "release", REPORT_RELEASED);
}

static void cancel(void *state, int thread)
{
    driver_send(state, json_pack("{sssi}", "op", "cancel", "thread", thread), NULL);
}

static void worker_died(void *state, int thread)
{
    struct driver *driver = state;
    struct seat *seat = &driver->seats[thread - 1];
    seat->id = 0;
    seat->holds = false;
    g_queue_clear_full(&seat->reports, g_free);
    driver_send(driver, json_pack("{sssi}", "op", "crash", "thread", thread), NULL);
}

const struct lock_type *driver_lock_for(struct live *live)
{
    static const struct lock_type driver_lock = {.start = start,
                                                 .stop = stop,
                                                 .acquire = acquire,
                                                 .extend = extend,
                                                 .release = release,
                                                 .cancel = cancel,
                                                 .worker_died = worker_died,
                                                 .fault = driver_take_fault,
                                                 .starts_slowly = true};
    current = live;
    return &driver_lock;
}
