/* Writes one command in RESP, into a buffer that is used again for the next. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct wl_text {
    const char *bytes;
    size_t size;
};

#define WL_LITERAL(text) ((struct wl_text){text, sizeof(text) - 1})

struct wl_command {
    char *bytes;
    size_t size;
    size_t capacity;
    bool failed; /* memory ran out, so it is incomplete */
    int script;  /* the enum wl_script that it runs, or -1 */
};

struct wl_digits {
    char bytes[20];
};

struct wl_text wl_text_of(const char *string);
/* A number that isn't negative, in decimal. The text lies in `digits`. */
struct wl_text wl_text_of_number(struct wl_digits *digits, int64_t number);

void wl_command_begin(struct wl_command *command, size_t word_count);
void wl_command_add(struct wl_command *command, struct wl_text word);
void wl_command_add_number(struct wl_command *command, int64_t number);
/* One word, made of several parts. */
void wl_command_add_joined(struct wl_command *command, const struct wl_text *parts, size_t count);
/* A whole command, from the words before the first NULL. */
void wl_command_set(struct wl_command *command, const char *const *words);
