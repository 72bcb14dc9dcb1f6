#include "sim/scenario/names.h"

#include <string.h>

#include "sim/base/paths.h"

enum { LONGEST_SUGGESTION = 64, MOST_CHOICES_LISTED = 24 };

const char *const part_names[] = {"process", "worker", "watchdog", NULL};
const char *const operation_names[] = {"", "acquire", "renew", "release", "write", NULL};
const char *const topology_names[] = {"single",   "replicated", "quorum",
                                      "sentinel", "cluster",    NULL};
const char *const direction_names[] = {"both", "requests", "replies", NULL};
static const char *const side_names[] = {"", "before", "after", NULL};

const struct fault_info fault_kinds[FAULT_KIND_COUNT] = {
    [FAULT_PAUSE] = {"pause", false, "Its process, worker or watchdog stops; its clocks go on",
                     "The server stalls"},
    [FAULT_CRASH] = {"crash", false, "Its process or worker dies, and restarts after `for`",
                     "Killed, and restarts after `for` with what `persistence` kept"},
    [FAULT_CANCEL] = {"cancel", true, "The acquire or the work in progress is interrupted", NULL},
    [FAULT_PARTITION] = {"partition", false, "Cut off from Redis, the resource or both",
                         "Cut off from the clients, the primary or both"},
    [FAULT_DELAY] = {"delay", false, "Adds `by` to the latency", "Adds `by` to the latency"},
    [FAULT_RESET] = {"reset", true, "Its connections close; what is in flight is lost",
                     "Every client's connections close"},
    [FAULT_CLOCK_JUMP] = {"clock-jump", true, "The wall clock steps `by`", "The clock steps `by`"},
    [FAULT_CLOCK_DRIFT] = {"clock-drift", false, "Its clocks run at `rate`",
                           "The clock runs at `rate`"},
    [FAULT_EVICT] = {"evict", true, NULL, "The held lock keys vanish"},
    [FAULT_FLUSH_SCRIPTS] = {"flush-scripts", true, NULL, "The script cache empties"},
    [FAULT_FILL_MEMORY] = {"fill-memory", false, NULL, "Writes are refused"},
    [FAULT_FAILOVER] = {"failover", true, NULL, "The primary dies and a replica is promoted"},
    [FAULT_MOVE_SLOT] = {"move-slot", true, NULL, "The held locks' slots move to another primary"},
};

bool target_is_server(struct target target)
{
    return target.kind >= TARGET_NODES;
}

const char *target_word(enum target_kind kind)
{
    static const char *const words[] = {[TARGET_HOLDER] = "holder",
                                        [TARGET_WAITER] = "waiter",
                                        [TARGET_RANDOM] = "random",
                                        [TARGET_PRIMARY] = "primary",
                                        [TARGET_REPLICA] = "replica"};
    return words[kind];
}

char *target_name(const struct scenario *scenario, struct target target)
{
    if (target.kind == TARGET_NODES) {
        return far_end_name(target.count == scenario->redis.nodes ? FROM_REDIS : FROM_NODE,
                            target.first);
    }
    if (target.kind != TARGET_CLIENTS) {
        return g_strdup(target_word(target.kind));
    }
    const struct client_spec *first = &scenario->clients[target.first];
    if (target.count == 1) {
        return g_strdup(first->name);
    }
    return g_strdup(target.count == first->group->count ? first->group->name : "all");
}

char *member_name(const struct group *group, int member)
{
    return group->count == 1 ? g_strdup(group->name)
                             : g_strdup_printf("%s-%d", group->name, member + 1);
}

char *far_end_name(enum far_end from, int node)
{
    static const char *const words[] = {[FROM_REDIS] = "redis",
                                        [FROM_RESOURCE] = "resource",
                                        [FROM_ALL] = "all",
                                        [FROM_CLIENTS] = "clients",
                                        [FROM_PRIMARY] = "primary"};
    return from == FROM_NODE ? g_strdup_printf("redis-%d", node + 1) : g_strdup(words[from]);
}

char *moment_name(const struct moment *moment)
{
    bool narrowed = moment->command != NULL && moment->operation != OP_NONE;
    return g_strconcat(side_names[moment->side], " ",
                       moment->command != NULL ? moment->command : "", narrowed ? " in " : "",
                       operation_names[moment->operation], NULL);
}

/* A misspelt operation would otherwise pass for a Redis command that never comes. */
static bool read_command(const char *word, struct moment *moment, GError **error)
{
    static const char *const other_words[] = {"read", "work", "lock", "unlock", "extend", NULL};
    if (nearest_name(word, operation_names + 1) != NULL || name_index(word, other_words) >= 0 ||
        !g_regex_match_simple("^[A-Za-z][A-Za-z0-9_.]{0,63}$", word, G_REGEX_RAW, 0)) {
        name_choose("operation or Redis command", word, operation_names + 1, error);
        return error_set(error, ERROR_INPUT, "'in' comes after a Redis command, not after '%s'",
                         word);
    }
    moment->command = g_ascii_strup(word, -1);
    return true;
}

bool moment_parse(const char *text, struct moment *moment, GError **error)
{
    g_autofree char *copy = g_strdup(text);
    const char *words[5] = {0};
    char *rest = NULL;
    int count = 0;
    while (count < 5 && (words[count] = strtok_r(count == 0 ? copy : NULL, " \t\n", &rest))) {
        count++;
    }
    int side = count > 0 ? name_index(words[0], side_names) : -1;
    if (side <= 0 || (count != 2 && (count != 4 || !names_match(words[2], "in")))) {
        return error_set(error, ERROR_INPUT,
                         "'%s' is not a moment such as 'before write', 'after acquire' or "
                         "'after GET in release'",
                         text);
    }
    *moment = (struct moment){.side = side};
    if (count == 2) {
        moment->operation = name_index(words[1], operation_names + 1) + 1;
        return moment->operation != OP_NONE || read_command(words[1], moment, error);
    }
    moment->operation = name_choose("operation", words[3], operation_names + 1, error) + 1;
    if (moment->operation == OP_WRITE) {
        return error_set(error, ERROR_INPUT, "a write goes to the resource, so it has no %s",
                         words[1]);
    }
    return moment->operation != OP_NONE && read_command(words[1], moment, error);
}

int compare_names(gconstpointer left, gconstpointer right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

char **bundled_lock_names(void)
{
    g_autofree char *path = paths_shipped("scenarios/locks");
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    GPtrArray *names = g_ptr_array_new();
    for (const char *file; folder != NULL && (file = g_dir_read_name(folder)) != NULL;) {
        if (g_str_has_suffix(file, ".lua")) {
            g_ptr_array_add(names, g_strndup(file, strlen(file) - strlen(".lua")));
        }
    }
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}

char *bundled_lock_path(const char *name)
{
    g_autofree char *relative = g_strdup_printf("scenarios/locks/%s.lua", name);
    return paths_shipped(relative);
}

static char folded(char letter)
{
    return letter == '_' ? '-' : g_ascii_tolower(letter);
}

/* The edits from one to the other, where swapping two neighbours counts as one. */
static size_t distance(const char *from, size_t from_size, const char *to, size_t to_size)
{
    size_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (size_t i = 0; i <= from_size; i++) {
        for (size_t j = 0; j <= to_size; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + (folded(from[i - 1]) != folded(to[j - 1])));
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
                best = MIN(best, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = best;
        }
    }
    return cost[from_size][to_size];
}

const char *nearest_name(const char *typed, const char *const *names)
{
    size_t size = strlen(typed);
    size_t least = MAX(1, size / 3) + 1;
    const char *nearest = NULL;
    for (; *names != NULL && size <= LONGEST_SUGGESTION; names++) {
        size_t name_size = strlen(*names);
        size_t edits =
            name_size <= LONGEST_SUGGESTION ? distance(typed, size, *names, name_size) : least;
        if (edits < least && edits < name_size) {
            least = edits;
            nearest = *names;
        }
    }
    return nearest;
}

bool names_match(const char *typed, const char *name)
{
    for (; *typed != '\0' && folded(*typed) == folded(*name); typed++) {
        name++;
    }
    return *typed == '\0' && *name == '\0';
}

int name_index(const char *typed, const char *const *names)
{
    for (int i = 0; names[i] != NULL; i++) {
        if (names_match(typed, names[i])) {
            return i;
        }
    }
    return -1;
}

bool name_refuse(const char *noun, const char *typed, const char *const *names, GError **error)
{
    const char *nearest = nearest_name(typed, names);
    if (nearest != NULL) {
        return error_set(error, ERROR_INPUT, "unknown %s '%s'; did you mean '%s'?", noun, typed,
                         nearest);
    }
    g_autoptr(GString) choices = g_string_new(NULL);
    for (int i = 0; names[i] != NULL && i <= MOST_CHOICES_LISTED; i++) {
        g_string_append_printf(choices, "%s%s", i > 0 ? ", " : "",
                               i < MOST_CHOICES_LISTED ? names[i] : "...");
    }
    return error_set(error, ERROR_INPUT, "unknown %s '%s'; choose from %s", noun, typed,
                     choices->str);
}

int name_choose(const char *noun, const char *typed, const char *const *names, GError **error)
{
    int index = name_index(typed, names);
    if (index < 0) {
        name_refuse(noun, typed, names, error);
    }
    return index;
}

bool lock_use_is_path(const char *use)
{
    return strpbrk(use, "./") != NULL;
}
