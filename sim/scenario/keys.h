/* The one table of a scenario file's keys. Reading, `--speed`, writing, the reference page and the
 * JSON Schema all follow it, so a plain new key is one row here and one field in scenario.h. */
#pragma once

#include <stddef.h>

#include "sim/scenario/scenario.h"

enum value_type {
    /* Stored in the field at `offset`. */
    VALUE_TEXT,       /* char * */
    VALUE_NAME,       /* char *: short, and on one line */
    VALUE_TRUTH,      /* bool */
    VALUE_SWITCH,     /* bool: the second of two words */
    VALUE_WORD,       /* an enum */
    VALUE_COUNT,      /* int */
    VALUE_BIG_COUNT,  /* int64_t */
    VALUE_NUMBER,     /* double */
    VALUE_DURATION,   /* int64_t */
    VALUE_RANGE,      /* struct range, of durations */
    VALUE_SEEDS,      /* struct range */
    VALUE_MOMENT,     /* struct moment */
    VALUE_PROPERTIES, /* property_set */
    /* These depend on other keys, so their section's own code reads them. */
    VALUE_REFERENCE, /* text that names a lock, a folder, a client or a server */
    VALUE_COMMAND,
    VALUE_LOCKS,
    VALUE_OPTIONS,
    VALUE_CONFIG,
    VALUE_LIMITS,
    VALUE_SECTION,
    VALUE_SECTIONS,
};

enum key_flag {
    KEY_REQUIRED = 1 << 0,
    KEY_POSITIVE = 1 << 1, /* durations are otherwise zero or more */
    KEY_SIGNED = 1 << 2,
    KEY_FOREVER = 1 << 3,
    KEY_NEVER = 1 << 4, /* another word for the same value */
    KEY_WORK = 1 << 5,  /* allows `work` */
};

struct key {
    const char *name;
    enum value_type type;
    size_t offset;
    const char *preset;  /* the default as a file would have it; NULL if there is no fixed one */
    const char *meaning; /* Markdown; it explains a default that isn't fixed */
    unsigned flags;
    double low; /* bounds of counts and numbers */
    double high;
    const char *(*word)(int index); /* the choices, until NULL */
    const struct section *section;
};

struct section {
    const char *name;
    const struct key *keys; /* until one with no name */
};

/* `expect.grace` is stored in each group, so the reader keeps it here. */
struct expect_keys {
    struct expectation expect;
    int64_t grace_us;
};

/* Offsets are into struct lock_settings, group, fault_spec and expect_keys for these four... */
extern const struct section lock_section, group_section, fault_section, expect_section;
/* ...and into struct scenario for these. */
extern const struct section top_section, resource_section, network_section, redis_section;

/* The top level first. It ends in NULL. */
extern const struct section *const all_sections[];

/* NULL if it has no such key, in any spelling. */
const struct key *section_key(const struct section *section, const char *name);

/* The Redis settings that a scenario may change: none reaches a file or the network.
 * `pattern` is a regular expression for the whole value. */
struct redis_setting {
    const char *name;
    const char *pattern;
    const char *example;
};
extern const struct redis_setting redis_settings[];

/* Lists of choices, for key_words(). */
const char *property_word(int index);
const char *limit_word(int index);
const char *redis_setting_word(int index);
/* Ends in NULL. The caller frees the list, but not the words. */
const char **key_words(const char *(*word)(int index));

struct range default_latency_us(void);

/* Defaults that depend on other keys. */
int64_t default_renew_every_us(const struct lock_settings *lock);
int64_t default_grace_us(const struct lock_settings *lock);
int64_t default_failover_after_us(const struct scenario *scenario);
int default_nodes(enum topology topology);
struct target default_target(const struct scenario *scenario, enum fault_kind kind);
enum far_end default_far_end(struct target target);
/* Whether it has a driver, or a topology that only the live engine runs. */
bool needs_live_engine(const struct scenario *scenario);
