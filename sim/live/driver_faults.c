/* Faults on a driver. Signals do those of the whole process, and the world those of its network.
 * The rest can only be done from inside, by a driver that has said that it can. */
#include "sim/live/driver.h"

static void tell_pause(struct pausable *pausable, bool paused)
{
    struct driver *driver = pausable->driver;
    struct part part = pausable->part;
    if (pausable->paused == paused) {
        return;
    }
    pausable->paused = paused;
    if (part.kind != PART_PROCESS) {
        driver_send(driver,
                    json_pack("{sssssi}", "op", paused ? "pause" : "resume", "part",
                              part.kind == PART_WORKER ? "worker" : "watchdog", "thread",
                              part.thread),
                    NULL);
    } else if (driver->child != NULL) {
        child_stop(driver->child, paused);
    }
}

static void resume(void *context)
{
    tell_pause(context, false);
}

static void prepare(struct pausable *pausable, struct driver *driver, struct part part)
{
    *pausable = (struct pausable){
        .driver = driver,
        .part = part,
        .resumption = driver->host->ops->alarm_new(driver->host, part, resume, pausable)};
}

void driver_faults_prepare(struct driver *driver)
{
    prepare(&driver->process, driver, (struct part){PART_PROCESS, 0});
    prepare(&driver->watchdog, driver, (struct part){PART_WATCHDOG, 0});
    for (int i = 0; i < driver->group->threads; i++) {
        prepare(&driver->seats[i].pausable, driver, (struct part){PART_WORKER, i + 1});
    }
}

/* The alarm rings once no pause is left, and after the replies that came meanwhile have been
 * written. So the driver wakes to find them, as it would on a real network. */
static void follow_pause(struct pausable *pausable, bool begins)
{
    if (begins) {
        tell_pause(pausable, true);
    } else {
        pausable->driver->host->ops->alarm_set(pausable->resumption, 0);
    }
}

static void pause_part(struct driver *driver, enum part_kind part, int thread, bool begins)
{
    if (part != PART_WORKER) {
        follow_pause(part == PART_PROCESS ? &driver->process : &driver->watchdog, begins);
        return;
    }
    for (int i = 0; i < driver->group->threads; i++) {
        if (thread == 0 || thread == i + 1) {
            follow_pause(&driver->seats[i].pausable, begins);
        }
    }
}

static void tell_jump(struct driver *driver, int64_t by_us)
{
    driver_send(driver,
                json_pack("{sssf}", "op", "clock-jump", "by_ms", (double)by_us / MILLISECOND),
                NULL);
}

static void tell_rate(struct driver *driver, double rate)
{
    driver_send(driver,
                json_pack("{sssfsf}", "op", "clock-drift", "rate", rate, "since_ms",
                          (double)g_get_monotonic_time() / MILLISECOND),
                NULL);
}

void driver_take_fault(void *state, const struct fault_spec *fault, int thread, int64_t by_us,
                       bool begins)
{
    struct driver *driver = state;
    double rate = driver->host->ops->rate(driver->host);
    if (fault->kind == FAULT_PAUSE) {
        pause_part(driver, fault->part, thread, begins);
    } else if (fault->kind == FAULT_CLOCK_JUMP) {
        tell_jump(driver, by_us);
    } else if (fault->kind == FAULT_CLOCK_DRIFT) {
        tell_rate(driver, begins ? rate * fault->rate : rate / fault->rate);
    }
}

void driver_catch_up_clocks(struct driver *driver)
{
    struct host *host = driver->host;
    int64_t ahead_us =
        host->ops->wall_us(host) - WORLD_EPOCH_US - world_schedule(driver->live->world)->now_us;
    if (ahead_us != 0) {
        tell_jump(driver, ahead_us);
    }
    if (host->ops->rate(host) != 1) {
        tell_rate(driver, host->ops->rate(host));
    }
}

/* Or ABILITY_COUNT, for none. */
static enum ability ability_for(const struct fault_spec *fault)
{
    switch (fault->kind) {
    case FAULT_CANCEL:
        return ABILITY_CANCEL;
    case FAULT_CLOCK_JUMP:
        return ABILITY_CLOCK_JUMP;
    case FAULT_CLOCK_DRIFT:
        return ABILITY_CLOCK_DRIFT;
    case FAULT_CRASH:
        return fault->part == PART_WORKER ? ABILITY_CRASH_WORKER : ABILITY_COUNT;
    case FAULT_PAUSE:
        return fault->part == PART_WORKER     ? ABILITY_PAUSE_WORKER
               : fault->part == PART_WATCHDOG ? ABILITY_PAUSE_WATCHDOG
                                              : ABILITY_COUNT;
    default:
        return ABILITY_COUNT;
    }
}

static bool may_hit(struct target target, int client)
{
    return target.kind == TARGET_CLIENTS
               ? client >= target.first && client < target.first + target.count
               : target.kind < TARGET_NODES;
}

bool driver_can_take_faults(const struct driver *driver, GError **error)
{
    const struct scenario *scenario = driver->live->scenario;
    for (int i = 0; i < scenario->fault_count; i++) {
        const struct fault_spec *fault = &scenario->faults[i];
        enum ability ability = ability_for(fault);
        if (ability != ABILITY_COUNT && may_hit(fault->target, driver->client) &&
            (driver->abilities & 1U << ability) == 0) {
            return error_set(
                error, ERROR_INPUT,
                "%s:%d: cannot perform this %s on %s in the live engine: its driver doesn't list "
                "\"%s\" under \"supports\"%s",
                scenario->path, fault->line, fault_kinds[fault->kind].name,
                scenario->clients[driver->client].name, ability_names[ability],
                driver_is_ours(driver) ? ". The virtual engine can" : "");
        }
    }
    return true;
}
