#include "sim/scenario/duration.h"

#include <inttypes.h>
#include <string.h>

#include "sim/scenario/bounds.h"
#include "sim/scenario/names.h"

static const struct unit {
    int64_t us;
    const char *spellings[8];
} units[] = {
    {HOUR, {"h", "hr", "hrs", "hour", "hours"}},
    {MINUTE, {"m", "min", "mins", "minute", "minutes"}},
    {SECOND, {"s", "sec", "secs", "second", "seconds"}},
    {MILLISECOND, {"ms", "msec", "millis", "millisecond", "milliseconds"}},
    {1, {"us", "μs", "usec", "microsecond", "microseconds"}},
};

/* Makes full-width digits, no-break spaces and the micro sign ordinary, and trims the ends. */
static char *plain_form(const char *text)
{
    /* Normalizing can take quadratic time, and nothing so long is a value. */
    if (g_str_is_ascii(text) || strlen(text) > MAX_NAME_BYTES) {
        return g_strstrip(g_strdup(text));
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_strstrip(g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC));
}

/* `digits` divided by `scale`, which is a power of ten. */
struct decimal {
    int64_t digits;
    int64_t scale;
};

static bool take_decimal(const char **rest, struct decimal *number)
{
    const char *next = *rest;
    bool in_fraction = false;
    *number = (struct decimal){0, 1};
    for (; g_ascii_isdigit(*next) || (*next == '.' && !in_fraction); next++) {
        if (*next == '.') {
            in_fraction = true;
        } else if (MAX(number->digits, number->scale) >= INT64_MAX / 100) {
            return false;
        } else {
            number->digits = number->digits * 10 + (*next - '0');
            number->scale *= in_fraction ? 10 : 1;
        }
    }
    bool found = next > *rest && next[-1] != '.';
    *rest = next + strspn(next, " ");
    return found;
}

/* 0 if it is no unit. */
static int64_t take_unit(const char **rest)
{
    size_t size = strcspn(*rest, " .0123456789");
    g_autofree char *word = g_strndup(*rest, size);
    *rest += size + strspn(*rest + size, " ");
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (name_index(word, units[i].spellings) >= 0) {
            return units[i].us;
        }
    }
    return 0;
}

bool duration_parse(const char *text, int64_t *us, GError **error)
{
    g_autofree char *plain = plain_form(text);
    const char *rest = plain + (plain[0] == '-' || plain[0] == '+');
    int64_t total_us = 0;
    int64_t last_unit_us = INT64_MAX;
    do {
        struct decimal number;
        bool has_number = take_decimal(&rest, &number);
        if (has_number && *rest == '\0') {
            return error_set(error, ERROR_INPUT, "'%s' has no unit; add us, ms, s, m or h", plain);
        }
        int64_t unit_us = take_unit(&rest);
        if (!has_number || unit_us == 0 || unit_us >= last_unit_us) {
            return error_set(error, ERROR_INPUT,
                             "'%s' is not a duration such as 200us, 100ms, 1.5s, 1m30s or 2h",
                             plain);
        }
        __int128 scaled_us = (__int128)number.digits * unit_us;
        if (scaled_us / number.scale > DURATION_MAX_US - total_us) {
            return error_set(error, ERROR_INPUT, "'%s' is over the limit of 100 years", plain);
        }
        if (scaled_us % number.scale != 0) {
            return error_set(error, ERROR_INPUT, "'%s' is finer than a microsecond", plain);
        }
        total_us += (int64_t)(scaled_us / number.scale);
        last_unit_us = unit_us;
    } while (*rest != '\0');
    *us = plain[0] == '-' ? -total_us : total_us;
    return true;
}

typedef bool parse_end(const char *text, int64_t *value, GError **error);

static bool parse_range(const char *text, parse_end *parse, struct range *range, GError **error)
{
    g_autofree char *plain = plain_form(text);
    g_auto(GStrv) ends = g_strsplit(plain, "..", 2);
    if (g_strv_length(ends) < 2) {
        bool parsed = parse(plain, &range->low, error);
        range->high = parsed ? range->low : 0;
        return parsed;
    }
    /* Three dots could be read as 1s..0.5s or as 1s..5s. */
    if (ends[0][0] == '\0' || ends[1][0] == '\0' || ends[1][0] == '.') {
        return error_set(error, ERROR_INPUT, "'%s' is not a range; write LOW..HIGH", plain);
    }
    if (!parse(ends[0], &range->low, error) || !parse(ends[1], &range->high, error)) {
        return false;
    }
    return range->low <= range->high ||
           error_set(error, ERROR_INPUT, "the range '%s' is backwards; write %s..%s", plain,
                     g_strstrip(ends[1]), g_strstrip(ends[0]));
}

bool duration_parse_range(const char *text, struct range *us, GError **error)
{
    return parse_range(text, duration_parse, us, error);
}

bool count_parse(const char *text, int64_t low, int64_t high, int64_t *count, GError **error)
{
    g_autofree char *plain = plain_form(text);
    g_autoptr(GString) digits = g_string_new(NULL);
    for (const char *next = plain; *next != '\0'; next++) {
        if (*next != '_' || next == plain) {
            g_string_append_c(digits, *next);
        }
    }
    return g_ascii_string_to_signed(digits->str, 10, low, high, count, NULL) ||
           error_set(error, ERROR_INPUT, "'%s' is not a whole number from %" PRId64 " to %" PRId64,
                     plain, low, high);
}

static bool parse_seed(const char *text, int64_t *seed, GError **error)
{
    return count_parse(text, 0, SEED_MAX, seed, error);
}

bool seeds_parse(const char *text, struct range *seeds, GError **error)
{
    if (strstr(text, "..") != NULL) {
        return parse_range(text, parse_seed, seeds, error);
    }
    seeds->low = 1;
    return count_parse(text, 1, SEED_MAX, &seeds->high, error);
}

static G_GNUC_PRINTF(2, 3) void append(struct duration_text *out, const char *format, ...)
{
    size_t used = strlen(out->text);
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(out->text + used, sizeof out->text - used, format, arguments);
    va_end(arguments);
}

static void append_decimal(struct duration_text *out, int64_t us, int64_t unit_us, const char *unit)
{
    append(out, "%" PRId64 "%s", us / unit_us, us % unit_us != 0 ? "." : "");
    for (int64_t place_us = unit_us; us % place_us != 0; place_us /= 10) {
        append(out, "%" PRId64, us % place_us / (place_us / 10));
    }
    append(out, "%s", unit);
}

struct duration_text duration_exact(int64_t us)
{
    struct duration_text out = {""};
    if (us >= FOREVER || us <= -FOREVER) {
        return (struct duration_text){"forever"};
    }
    append(&out, "%s", us < 0 ? "-" : "");
    us = ABS(us);
    if (us > 0 && us < SECOND) {
        append_decimal(&out, us, us < MILLISECOND ? 1 : MILLISECOND,
                       us < MILLISECOND ? "us" : "ms");
        return out;
    }
    if (us >= HOUR) {
        append_decimal(&out, us - us % HOUR, HOUR, "h");
    }
    if (us % HOUR >= MINUTE) {
        append_decimal(&out, us % HOUR - us % MINUTE, MINUTE, "m");
    }
    if (us == 0 || us % MINUTE != 0) {
        append_decimal(&out, us % MINUTE, SECOND, "s");
    }
    return out;
}

struct duration_text duration_range(struct range us)
{
    struct duration_text out = duration_exact(us.low);
    if (us.high != us.low) {
        append(&out, "..%s", duration_exact(us.high).text);
    }
    return out;
}

struct duration_text duration_rounded(int64_t us)
{
    if (us >= FOREVER || us <= -FOREVER) {
        return duration_exact(us);
    }
    int64_t size_us = ABS(us);
    int64_t step_us = size_us >= HOUR ? MINUTE : size_us >= MINUTE ? SECOND : 1;
    while (size_us < MINUTE && size_us / step_us >= 1000) {
        step_us *= 10;
    }
    size_us = (size_us + step_us / 2) / step_us * step_us;
    return duration_exact(us < 0 ? -size_us : size_us);
}

struct duration_text duration_stamp(int64_t us)
{
    struct duration_text out = {""};
    int64_t ms = us / MILLISECOND;
    append(&out, "%s%" PRId64 ".%03" PRId64 "s", ms < 0 ? "-" : "", ABS(ms) / 1000, ABS(ms) % 1000);
    return out;
}
