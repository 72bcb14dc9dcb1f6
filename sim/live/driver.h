/* A lock in a process of its own, behind the driver protocol of docs/drivers.md. watchlock and Lua
 * locks run as drivers too, in hidden commands of locksim's. */
#pragma once

#include "sim/live/child.h"
#include "sim/locks/driver_message.h"

#define INIT_ID 1

/* Something in the driver that a fault can pause. */
struct pausable {
    struct driver *driver;
    struct part part;
    bool paused;
    struct alarm *resumption;
};

/* A worker, as its driver knows it. */
struct seat {
    struct driver *driver;
    struct call call; /* the latest */
    int64_t id;       /* of the call in progress; 0 for none */
    enum report_kind answer;
    int64_t called_us; /* on CLOCK_MONOTONIC */
    bool holds;
    bool has_sent;       /* a command about the call in progress */
    guint first_command; /* of the operation in progress, as a hash; 0 for none yet */
    GQueue reports;      /* that wait for the worker to run */
    struct alarm *delivery;
    struct pausable pausable;
};

/* One life of a client. */
struct driver {
    struct live *live;
    int client;
    const struct group *group;
    struct child *child; /* NULL between two attempts to restart it */
    struct host *host;   /* NULL until the scenario's clock starts */
    bool initialised;
    bool has_answered;     /* any call */
    int64_t first_call_us; /* on CLOCK_MONOTONIC, as the next is; 0 for none yet */
    int64_t last_command_us;
    bool has_used_redis;  /* beyond a handshake */
    bool has_named_a_key; /* of a lock */
    unsigned abilities;
    int64_t last_id;
    GHashTable *open_ids; /* to the seat that called, or to NULL if it wasn't a call */
    struct seat *seats;
    struct alarm *start; /* of its workers, or of the next attempt */
    struct pausable process;
    struct pausable watchdog;
};

/* Drivers that are launched before the clock starts are picked up by this lock type. */
const struct lock_type *driver_lock_for(struct live *live);
/* Starts the process and sends it `init`. A failure is left in live->error. */
struct driver *driver_launch(struct live *live, int client);
void driver_free(struct driver *driver);

/* Adds an id to the request, which it takes. `seat` is NULL for anything but a call. */
int64_t driver_send(struct driver *driver, json_t *request, struct seat *seat);
/* Ends the run: "the driver of app-1 WHAT", and the end of its log. */
void driver_fail(struct driver *driver, enum error_code code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* It has failed to start. If a fault may be the reason, this has it tried again a little later. */
bool driver_retries_start(struct driver *driver);
void driver_has_gone(struct driver *driver);

static inline bool driver_is_ours(const struct driver *driver)
{
    return driver->group->lock.kind != LOCK_DRIVER;
}

/* driver_output.c: a duct's handler for the driver, and an alarm's for a seat. */
void driver_read_output(void *context);
void seat_deliver(void *context);

/* driver_init.c. The caller frees both. */
char **driver_command_line(const struct lock_settings *lock);
json_t *driver_init_request(const struct driver *driver);

/* driver_traffic.c: why the driver sends this command, as far as can be told. */
struct purpose driver_purpose(struct driver *driver, struct slice command);

/* driver_faults.c */
void driver_faults_prepare(struct driver *driver);
void driver_take_fault(void *state, const struct fault_spec *fault, int thread, int64_t by_us,
                       bool begins);
/* Tells a restarted driver what has happened to its machine's clocks. */
void driver_catch_up_clocks(struct driver *driver);
/* Refuses a scenario that may hit this driver with a fault that it hasn't declared. */
bool driver_can_take_faults(const struct driver *driver, GError **error);

/* driver_health.c: notes how the scheduler has treated it, and fails the run if it hangs. */
void driver_examine(struct driver *driver, bool run_is_over);
