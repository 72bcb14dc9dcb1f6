/* lib-judge cycles|hand-over|keep-alive: measures watchlock beside Redisson and bare hiredis, which
 * take turns in each trial. Every library has its default settings, and the JVM has its own. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tests/support/fleet.h"
#include "tests/support/peer.h"

#define TRIALS 5
#define TRIAL_MS 1500
#define HAND_OVERS 1000
/* Long enough for a waiter to have subscribed and tried again. */
#define SETTLE_US 1500
#define HELD_LOCKS 100000
/* A third of the default lease, in both libraries. */
#define RENEWAL_ROUND_US (10 * SECOND)

enum { WATCHLOCK, REDISSON, BARE, PIPELINED, LIBRARIES };

static const char *const labels[] = {"watchlock", "Redisson", "bare hiredis",
                                     "bare hiredis, pipelined"};

static struct peer enter(int library, const struct node *node)
{
    static const char *const programs[] = {"lib-contestant watchlock", "redisson-contestant",
                                           "lib-contestant bare", "lib-contestant pipelined"};
    return peer_start(
        fleet_text(node->fleet, BUILD_FOLDER "/%s %d", programs[library], node->port));
}

static void dismiss(struct peer *contestants, int count)
{
    for (int i = 0; i < count; i++) {
        peer_finish(&contestants[i]);
    }
}

static void tell(struct peer *contestant, const char *command, int first, int second)
{
    fprintf(contestant->input, "%s %d %d\n", command, first, second);
    fflush(contestant->input);
}

static double hear(struct peer *contestant)
{
    char line[32];
    assert_non_null(fgets(line, sizeof line, contestant->output));
    return strtod(line, NULL);
}

static double measure(struct peer *contestant, const char *command, int first, int second)
{
    tell(contestant, command, first, second);
    return hear(contestant);
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double percentile(double *values, int count, int percent)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count * percent / 100];
}

static void print_table(const char *title, double trials[][TRIALS], int libraries)
{
    printf("%s\n", title);
    double ours = percentile(trials[WATCHLOCK], TRIALS, 50);
    for (int i = 0; i < libraries; i++) {
        double median = percentile(trials[i], TRIALS, 50);
        printf("  %-24s %9.1f  (%.1f to %.1f)", labels[i], median, trials[i][0],
               trials[i][TRIALS - 1]);
        printf(i == WATCHLOCK ? "\n" : "  watchlock / this = %.2f\n", ours / median);
    }
}

static void judge_cycles(struct fleet *fleet)
{
    struct node *node = fleet_single(fleet);
    struct peer all[LIBRARIES];
    for (int i = 0; i < LIBRARIES; i++) {
        all[i] = enter(i, node);
        measure(&all[i], "cycles", 64, i == REDISSON ? 25000 : 500);
        measure(&all[i], "cycles", 1, i == REDISSON ? 5000 : 500);
    }
    for (int threads = 1; threads <= 64; threads *= 64) {
        int libraries = threads > 1 ? LIBRARIES : PIPELINED;
        double rates[LIBRARIES][TRIALS];
        for (int trial = 0; trial < TRIALS; trial++) {
            for (int i = 0; i < libraries; i++) {
                rates[i][trial] = measure(&all[i], "cycles", threads, TRIAL_MS);
            }
        }
        print_table(fleet_text(fleet, "Lock and unlock, cycles a second, threads: %d", threads),
                    rates, libraries);
    }
    dismiss(all, LIBRARIES);
}

/* From just before one process unlocks until the other's lock call has returned. */
static void hand_over(struct peer pair[2], double *median_us, double *p99_us)
{
    double times_us[HAND_OVERS];
    measure(&pair[0], "lock", 0, 0);
    for (int i = 0; i < HAND_OVERS; i++) {
        struct peer *holder = &pair[i % 2];
        struct peer *waiter = &pair[1 - i % 2];
        tell(waiter, "lock", 0, 0);
        g_usleep(SETTLE_US);
        tell(holder, "unlock", 0, 0);
        double granted_ns = hear(waiter);
        times_us[i] = (granted_ns - hear(holder)) / 1000;
    }
    measure(&pair[HAND_OVERS % 2], "unlock", 0, 0);
    *median_us = percentile(times_us, HAND_OVERS, 50);
    *p99_us = percentile(times_us, HAND_OVERS, 99);
}

static void judge_hand_over(struct fleet *fleet)
{
    struct node *node = fleet_single(fleet);
    struct peer pairs[PIPELINED][2];
    double medians_us[PIPELINED][TRIALS];
    double tails_us[PIPELINED][TRIALS];
    for (int i = 0; i < PIPELINED; i++) {
        for (int side = 0; side < 2; side++) {
            pairs[i][side] = enter(i, node);
            measure(&pairs[i][side], "cycles", 8, i == REDISSON ? 10000 : 100);
        }
        for (int round = 0; round < (i == REDISSON ? 12 : 1); round++) {
            hand_over(pairs[i], medians_us[i], tails_us[i]);
        }
    }
    for (int trial = 0; trial < TRIALS; trial++) {
        for (int i = 0; i < PIPELINED; i++) {
            hand_over(pairs[i], &medians_us[i][trial], &tails_us[i][trial]);
        }
    }
    print_table("Hand-over between two processes, median, microseconds", medians_us, PIPELINED);
    print_table("Hand-over between two processes, p99, microseconds", tails_us, PIPELINED);
    for (int i = 0; i < PIPELINED; i++) {
        dismiss(pairs[i], 2);
    }
}

static double cpu_ms(GPid pid)
{
    clockid_t clock = 0;
    struct timespec used;
    clock_getcpuclockid(pid, &clock);
    clock_gettime(clock, &used);
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
}

static double resident_mb(struct fleet *fleet, GPid pid)
{
    g_autofree char *status = NULL;
    assert_true(g_file_get_contents(fleet_text(fleet, "/proc/%d/status", pid), &status, 0, NULL));
    return strtod(strstr(status, "VmRSS:") + strlen("VmRSS:"), NULL) * 1024 / 1e6;
}

/* The two run side by side, each on a server of its own. Two rounds go by as a warm-up. */
static void judge_keep_alive(struct fleet *fleet)
{
    struct peer both[2];
    double heap_mb[2];
    double used_ms[2][TRIALS];
    double memory_mb[2][TRIALS];
    for (int i = 0; i < 2; i++) {
        both[i] = enter(i, fleet_add(fleet, ""));
        heap_mb[i] = measure(&both[i], "hold", HELD_LOCKS, 0) / 1e6;
    }
    g_usleep(2 * RENEWAL_ROUND_US);
    for (int trial = 0; trial < TRIALS; trial++) {
        double before_ms[] = {cpu_ms(both[0].pid), cpu_ms(both[1].pid)};
        g_usleep(RENEWAL_ROUND_US);
        for (int i = 0; i < 2; i++) {
            used_ms[i][trial] = cpu_ms(both[i].pid) - before_ms[i];
            memory_mb[i][trial] = resident_mb(fleet, both[i].pid);
            assert_int_equal(node_statistic(&fleet->nodes[i], "expires="), HELD_LOCKS);
        }
    }
    print_table("Keeping 100,000 locks alive, client CPU, ms in 10 s", used_ms, 2);
    print_table("Keeping 100,000 locks alive, resident memory, MB", memory_mb, 2);
    printf("Live heap that the locks added, MB: watchlock %.1f, Redisson %.1f, ratio %.2f\n",
           heap_mb[WATCHLOCK], heap_mb[REDISSON], heap_mb[WATCHLOCK] / heap_mb[REDISSON]);
    dismiss(both, 2);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*judge)(struct fleet *);
    } events[] = {
        {"cycles", judge_cycles}, {"hand-over", judge_hand_over}, {"keep-alive", judge_keep_alive}};
    for (size_t i = 0; argc == 2 && i < G_N_ELEMENTS(events); i++) {
        if (strcmp(argv[1], events[i].name) == 0) {
            struct fleet *fleet = fleet_new();
            events[i].judge(fleet);
            fleet_free(fleet);
            return 0;
        }
    }
    fprintf(stderr, "usage: lib-judge cycles|hand-over|keep-alive\n");
    return 2;
}
