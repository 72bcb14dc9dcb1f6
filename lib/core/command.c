#include "lib/core/command.h"

#include <stdlib.h>
#include <string.h>

/* A type byte, a length and two line ends. */
#define FRAME_SIZE (1 + sizeof(struct wl_digits) + 4)

struct wl_text wl_text_of(const char *string)
{
    return (struct wl_text){string, strlen(string)};
}

struct wl_text wl_text_of_number(struct wl_digits *digits, int64_t number)
{
    char *end = digits->bytes + sizeof digits->bytes;
    char *start = end;
    uint64_t rest = number > 0 ? (uint64_t)number : 0;
    do {
        *--start = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    return (struct wl_text){start, (size_t)(end - start)};
}

static bool reserve(struct wl_command *command, size_t size)
{
    if (!command->failed && command->capacity - command->size < size) {
        size_t capacity = 2 * (command->size + size);
        char *bytes = realloc(command->bytes, capacity);
        command->failed = bytes == NULL;
        if (bytes != NULL) {
            command->bytes = bytes;
            command->capacity = capacity;
        }
    }
    return !command->failed;
}

static void append(struct wl_command *command, struct wl_text text)
{
    memcpy(command->bytes + command->size, text.bytes, text.size);
    command->size += text.size;
}

static void append_header(struct wl_command *command, char type, size_t count)
{
    struct wl_digits digits;
    command->bytes[command->size++] = type;
    append(command, wl_text_of_number(&digits, (int64_t)count));
    append(command, WL_LITERAL("\r\n"));
}

void wl_command_begin(struct wl_command *command, size_t word_count)
{
    command->size = 0;
    command->failed = false;
    command->script = -1;
    if (reserve(command, FRAME_SIZE)) {
        append_header(command, '*', word_count);
    }
}

void wl_command_add_joined(struct wl_command *command, const struct wl_text *parts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += parts[i].size;
    }
    if (reserve(command, FRAME_SIZE + size)) {
        append_header(command, '$', size);
        for (size_t i = 0; i < count; i++) {
            append(command, parts[i]);
        }
        append(command, WL_LITERAL("\r\n"));
    }
}

void wl_command_add(struct wl_command *command, struct wl_text word)
{
    wl_command_add_joined(command, &word, 1);
}

void wl_command_add_number(struct wl_command *command, int64_t number)
{
    struct wl_digits digits;
    wl_command_add(command, wl_text_of_number(&digits, number));
}

void wl_command_set(struct wl_command *command, const char *const *words)
{
    size_t count = 0;
    while (words[count] != NULL) {
        count++;
    }
    wl_command_begin(command, count);
    for (size_t i = 0; i < count; i++) {
        wl_command_add(command, wl_text_of(words[i]));
    }
}
