/* watchlock as a driver for the live engine: the driver protocol of docs/drivers.md, over the
 * library's public API. Each worker is a real thread, since locks belong to threads. */
#include <jansson.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#include "lib/watchlock.h"
#include "sim/base/units.h"
#include "sim/cli/command.h"
#include "sim/locks/freezer.h"
#include "sim/locks/watchlock_settings.h"

struct driver {
    struct wl_client *client;
    bool renews;
    atomic_bool watchdog_frozen;
    double suspended_ms; /* how far the library's clock is ahead of CLOCK_MONOTONIC */
    GPtrArray *every_worker;
    GHashTable *workers; /* the living ones, by their number */

    pthread_mutex_t mutex; /* guards what follows, the workers' flags, and the order of output */
    GHashTable *holds;     /* from hold_id to the request that took it */
};

struct worker {
    struct driver *driver;
    pthread_t thread;
    GAsyncQueue *requests; /* JSON null ends the thread */
    struct wl_canceller canceller;
    atomic_bool frozen;
    bool dead;
};

static const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : "";
}

static bool op_is(const json_t *request, const char *op)
{
    return strcmp(text_in(request, "op"), op) == 0;
}

static const char *key_of(const json_t *request)
{
    return text_in(request, json_object_get(request, "key") != NULL ? "key" : "lock");
}

/* Rounds up, so that a short time never becomes the 0 that means "default". */
static int64_t ms_in(const json_t *object, const char *key)
{
    double value_ms = json_number_value(json_object_get(object, key));
    return value_ms >= 1e15 ? WL_FOREVER : (int64_t)(value_ms + 0.999);
}

static double clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* The least of a few samples, since a stall between the two readings only adds to one. */
static double measure_suspended_ms(void)
{
    double least_ms = G_MAXDOUBLE;
    for (int i = 0; i < 5; i++) {
        double monotonic_ms = clock_ms(CLOCK_MONOTONIC);
        double ahead_ms = clock_ms(CLOCK_BOOTTIME) - monotonic_ms;
        least_ms = MIN(least_ms, ahead_ms);
    }
    return least_ms;
}

/* Takes the message. */
static void say(json_t *message)
{
    json_object_set_new(message, "at_ms", json_real(clock_ms(CLOCK_MONOTONIC)));
    flockfile(stdout);
    json_dumpf(message, stdout, JSON_COMPACT);
    putchar('\n');
    fflush(stdout);
    funlockfile(stdout);
    json_decref(message);
}

static json_t *answer_to(const json_t *request, const char *error)
{
    g_autofree char *text = error != NULL ? g_utf8_make_valid(error, -1) : NULL;
    return json_pack("{sIsbss*}", "id", json_integer_value(json_object_get(request, "id")), "ok",
                     error == NULL, "error", text);
}

static json_t *event_for(const json_t *acquire, const char *event)
{
    return json_pack("{sssIss}", "event", event, "thread",
                     json_integer_value(json_object_get(acquire, "thread")), "lock",
                     text_in(acquire, "lock"));
}

static json_t *with_validity(json_t *message, const struct driver *driver,
                             const struct wl_hold *hold)
{
    json_object_set_new(message, "valid_until_ms",
                        json_real((double)hold->valid_until_ms - driver->suspended_ms));
    return message;
}

static char *hold_id(const struct wl_hold *hold)
{
    return g_strdup_printf("%" G_GUINT64_FORMAT " %s", hold->token, hold->name);
}

static void on_lost(void *context, const struct wl_hold *hold, const char *reason)
{
    struct driver *driver = context;
    if (freezer_intercept(reason, &driver->watchdog_frozen)) {
        return;
    }
    g_autofree char *id = hold_id(hold);
    pthread_mutex_lock(&driver->mutex);
    const json_t *acquire = g_hash_table_lookup(driver->holds, id);
    if (acquire != NULL) {
        say(event_for(acquire, "lost"));
        g_hash_table_remove(driver->holds, id);
    }
    pthread_mutex_unlock(&driver->mutex);
    fprintf(stderr, "lost '%s': %s\n", hold->name, reason);
}

static void on_renewed(void *context, const struct wl_hold *hold, int64_t round_trip_us)
{
    struct driver *driver = context;
    double started_ms = clock_ms(CLOCK_MONOTONIC) - (double)round_trip_us / MILLISECOND;
    g_autofree char *id = hold_id(hold);
    pthread_mutex_lock(&driver->mutex);
    const json_t *acquire = g_hash_table_lookup(driver->holds, id);
    if (acquire != NULL) {
        json_t *event = with_validity(event_for(acquire, "renewed"), driver, hold);
        json_object_set_new(event, "started_ms", json_real(started_ms));
        say(event);
    }
    pthread_mutex_unlock(&driver->mutex);
}

static json_t *answer_with(const json_t *request, const struct wl_error *error)
{
    if (error->code == WL_OK || error->code == WL_CANCELLED) {
        return answer_to(request, error->code == WL_OK ? NULL : "cancelled");
    }
    json_t *answer = answer_to(request, error->message);
    if (error->code != WL_BUSY && error->code != WL_NOT_HELD && error->code != WL_LOST) {
        json_object_set_new(answer, "unknown", json_true());
    }
    return answer;
}

/* Callbacks that came before this found no hold to report on, so it catches up with them. */
static void announce_hold(struct driver *driver, json_t *request, json_t *answer,
                          struct wl_hold *hold)
{
    bool is_held = wl_is_held(driver->client, hold->name, hold);
    json_object_set_new(answer, "token", json_integer((json_int_t)hold->token));
    json_object_set_new(answer, "renews", json_boolean(driver->renews));
    say(with_validity(answer, driver, hold));
    if (is_held) {
        g_hash_table_replace(driver->holds, hold_id(hold), json_incref(request));
    } else {
        say(event_for(request, "lost"));
    }
}

static void forget_hold(struct driver *driver, const char *key)
{
    struct wl_hold hold;
    if (wl_hold_count(driver->client, key) == 1 && wl_is_held(driver->client, key, &hold)) {
        g_autofree char *id = hold_id(&hold);
        pthread_mutex_lock(&driver->mutex);
        g_hash_table_remove(driver->holds, id);
        pthread_mutex_unlock(&driver->mutex);
    }
}

static void perform(struct worker *worker, json_t *request)
{
    struct driver *driver = worker->driver;
    const char *key = key_of(request);
    struct wl_hold hold = {0};
    struct wl_error error;
    if (op_is(request, "release")) {
        forget_hold(driver, key);
    }
    freezer_expose(&worker->frozen);
    if (op_is(request, "acquire")) {
        struct wl_lock_options options = {.wait_ms = ms_in(request, "wait_ms"),
                                          .canceller = &worker->canceller};
        wl_lock(driver->client, key, &options, &hold, &error);
    } else if (op_is(request, "extend")) {
        wl_extend(driver->client, key, &hold, &error);
    } else {
        wl_unlock(driver->client, key, &error);
    }
    freezer_expose(NULL);

    json_t *answer = answer_with(request, &error);
    pthread_mutex_lock(&driver->mutex);
    if (worker->dead) {
        json_decref(answer);
    } else if (hold.token != 0 && op_is(request, "acquire")) {
        announce_hold(driver, request, answer, &hold);
    } else {
        say(hold.token != 0 ? with_validity(answer, driver, &hold) : answer);
    }
    pthread_mutex_unlock(&driver->mutex);
}

/* ThreadSanitizer can't see GLib's own locks, so a request changes hands under ours too. */
static json_t *take_request(struct worker *worker)
{
    json_t *request = g_async_queue_pop(worker->requests);
    pthread_mutex_lock(&worker->driver->mutex);
    pthread_mutex_unlock(&worker->driver->mutex);
    return request;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    for (json_t *request; (request = take_request(worker)) != json_null();) {
        perform(worker, request);
        pthread_mutex_lock(&worker->driver->mutex);
        json_decref(request);
        pthread_mutex_unlock(&worker->driver->mutex);
    }
    return NULL;
}

static gpointer number_of_worker(const json_t *request)
{
    return GINT_TO_POINTER(json_integer_value(json_object_get(request, "thread")));
}

static struct worker *worker_for(struct driver *driver, const json_t *request)
{
    struct worker *worker = g_hash_table_lookup(driver->workers, number_of_worker(request));
    if (worker == NULL) {
        worker = g_new(struct worker, 1);
        *worker = (struct worker){.driver = driver, .requests = g_async_queue_new()};
        if (pthread_create(&worker->thread, NULL, work, worker) != 0) {
            g_error("cannot start a worker's thread");
        }
        g_hash_table_insert(driver->workers, number_of_worker(request), worker);
        g_ptr_array_add(driver->every_worker, worker);
    }
    return worker;
}

/* Its thread ends without unlocking or answering. */
static void end_worker(gpointer data)
{
    struct worker *worker = data;
    pthread_mutex_lock(&worker->driver->mutex);
    worker->dead = true;
    worker->frozen = false;
    pthread_mutex_unlock(&worker->driver->mutex);
    wl_cancel(worker->driver->client, &worker->canceller);
    g_async_queue_push(worker->requests, json_null());
}

static void free_worker(gpointer data)
{
    struct worker *worker = data;
    pthread_join(worker->thread, NULL);
    g_async_queue_unref(worker->requests);
    g_free(worker);
}

static char *url_for(const json_t *init)
{
    const char *topology = text_in(init, "topology");
    bool is_plain = g_strv_contains((const char *[]){"", "single", "replicated", NULL}, topology);
    g_autofree char *password = g_uri_escape_string(text_in(init, "password"), NULL, FALSE);
    GString *url = g_string_new(is_plain ? "redis" : "redis+");
    g_string_append_printf(url, "%s://:%s@", is_plain ? "" : topology, password);
    const json_t *addresses = json_object_get(init, "redis");
    for (size_t i = 0; i < json_array_size(addresses); i++) {
        g_string_append_printf(url, "%s%s", i > 0 ? "," : "",
                               json_string_value(json_array_get(addresses, i)));
    }
    if (strcmp(topology, "sentinel") == 0) {
        g_string_append_printf(url, "/%s?sentinel_password=%s", text_in(init, "master_name"),
                               password);
    }
    return g_string_free(url, FALSE);
}

/* In struct wl_options a zero means the default, so a setting of zero takes another form. */
static bool read_lock_options(const json_t *init, struct wl_options *options, GError **error)
{
    struct wl_core_settings settings = wl_core_defaults();
    const json_t *speed = json_object_get(init, "speed");
    if (!watchlock_options_read(json_object_get(init, "options"),
                                speed != NULL ? json_number_value(speed) : 1, &settings, error)) {
        return false;
    }
    options->drift = settings.drift != 0 ? settings.drift : G_MINDOUBLE;
    options->max_hold_ms =
        settings.max_hold_us == WL_NEVER_US ? 0 : MAX(settings.max_hold_us / MILLISECOND, 1);
    if (settings.replica_acks != WL_CORE_ACKS_AUTO) {
        options->replica_acks = settings.replica_acks > 0 ? settings.replica_acks : WL_NO_ACKS;
    }
    return true;
}

static json_t *init(struct driver *driver, const json_t *request)
{
    driver->renews = !json_is_null(json_object_get(request, "renew_every_ms"));
    g_autofree char *url = url_for(request);
    struct wl_options options = {
        .url = url,
        .lease_ms = ms_in(request, "lease_ms"),
        .renew_every_ms = driver->renews ? ms_in(request, "renew_every_ms") : WL_NEVER,
        .timeout_ms = ms_in(request, "timeout_ms"),
        .connect_later = true, /* a client may restart during a partition */
        .on_lost = on_lost,
        .on_renewed = on_renewed,
        .context = driver,
    };
    g_autoptr(GError) mistake = NULL;
    if (!read_lock_options(request, &options, &mistake)) {
        return answer_to(request, mistake->message);
    }
    struct wl_error error;
    if (wl_open(&options, &driver->client, &error) != WL_OK) {
        return answer_to(request, error.message);
    }
    json_t *answer = answer_to(request, NULL);
    json_object_set_new(answer, "supports",
                        json_pack("[sssss]", "cancel", "crash-worker", "pause-worker",
                                  "pause-watchdog", "clock-jump"));
    return answer;
}

static void set_paused(struct driver *driver, const json_t *request, bool paused)
{
    bool of_worker = strcmp(text_in(request, "part"), "worker") == 0;
    struct worker *worker = of_worker ? worker_for(driver, request) : NULL;
    atomic_bool *frozen = of_worker ? &worker->frozen : &driver->watchdog_frozen;
    if (!paused) {
        *frozen = false;
    } else if (of_worker) {
        freeze_worker(driver->client, worker->thread, frozen);
    } else {
        freeze_watchdog(driver->client, frozen);
    }
}

/* Returns false if the request names no fault that is supported. */
static bool take_fault(struct driver *driver, const json_t *request)
{
    if (op_is(request, "cancel")) {
        wl_cancel(driver->client, &worker_for(driver, request)->canceller);
    } else if (op_is(request, "crash")) {
        g_hash_table_remove(driver->workers, number_of_worker(request));
    } else if (op_is(request, "pause") || op_is(request, "resume")) {
        set_paused(driver, request, op_is(request, "pause"));
    } else {
        /* The library reads no wall clock, as tests/lib/test_system.c shows, so none is stepped. */
        return op_is(request, "clock-jump");
    }
    return true;
}

static void dispatch(struct driver *driver, const json_t *request)
{
    if (driver->client == NULL) {
        say(op_is(request, "init") ? init(driver, request) : answer_to(request, "unsupported"));
    } else if (op_is(request, "acquire") || op_is(request, "extend") || op_is(request, "release")) {
        /* A worker makes one call at a time, so nothing is using its canceller. */
        struct worker *worker = worker_for(driver, request);
        pthread_mutex_lock(&driver->mutex);
        worker->canceller = (struct wl_canceller){0};
        g_async_queue_push(worker->requests, json_deep_copy(request));
        pthread_mutex_unlock(&driver->mutex);
    } else {
        say(answer_to(request, take_fault(driver, request) ? NULL : "unsupported"));
    }
}

static void serve(struct driver *driver, GError **error)
{
    g_autofree char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        json_error_t cause;
        json_t *request = json_loads(line, 0, &cause);
        if (request == NULL) {
            error_set(error, ERROR_INPUT, "cannot read a request: %s", cause.text);
            return;
        }
        dispatch(driver, request);
        json_decref(request);
    }
}

static void free_request(gpointer request)
{
    json_decref(request);
}

static enum exit_status run(int argc, char **argv, GError **error)
{
    (void)argc, (void)argv;
    struct driver driver = {
        .suspended_ms = measure_suspended_ms(),
        .every_worker = g_ptr_array_new_with_free_func(free_worker),
        .workers = g_hash_table_new_full(NULL, NULL, NULL, end_worker),
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .holds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_request),
    };
    serve(&driver, error);
    driver.watchdog_frozen = false;
    g_hash_table_unref(driver.workers);
    g_ptr_array_unref(driver.every_worker);
    wl_close(driver.client);
    g_hash_table_unref(driver.holds);
    return EXIT_AS_EXPECTED;
}

const struct command watchlock_driver_command = {
    .name = "watchlock-driver",
    .summary = "Speaks the driver protocol for watchlock, on standard input and output",
    .example = "locksim watchlock-driver",
    .run = run,
};
