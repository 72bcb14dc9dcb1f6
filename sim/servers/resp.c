#include "sim/servers/resp.h"

/* Redis's own limit on a string, and more than it allows in a command. */
#define MAX_LENGTH (INT64_C(512) << 20)

/* One scalar, or the first line of an aggregate. */
struct token {
    size_t size;
    bool scalar;
    struct slice content;
    int64_t children;
};

static bool parse_integer(struct slice text, int64_t *value)
{
    bool negative = text.size > 0 && text.bytes[0] == '-';
    int64_t sum = 0;
    for (size_t i = negative; i < text.size; i++) {
        if (!g_ascii_isdigit(text.bytes[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_sub_overflow(sum, text.bytes[i] - '0', &sum)) {
            return false;
        }
    }
    return text.size > (size_t)negative && !__builtin_mul_overflow(sum, negative ? 1 : -1, value);
}

/* Returns 1, 0 if incomplete, or -1. */
static int read_string(const char *bytes, size_t size, int64_t length, struct token *token)
{
    token->content = (struct slice){bytes + token->size, (size_t)length};
    token->size += (size_t)length + 2;
    if (token->size > size) {
        return 0;
    }
    return memcmp(bytes + token->size - 2, "\r\n", 2) == 0 ? 1 : -1;
}

static int read_any_token(const char *bytes, size_t size, struct token *token)
{
    const char *newline = size > 0 ? memchr(bytes, '\n', size) : NULL;
    if (newline == NULL) {
        return 0;
    }
    size_t line = (size_t)(newline - bytes) + 1;
    if (line < 3 || newline[-1] != '\r') {
        return -1;
    }
    *token = (struct token){.size = line, .scalar = true, .content = {bytes + 1, line - 3}};
    switch (bytes[0]) {
    case '+':
    case '-':
    case ':':
    case '_':
    case '#':
    case ',':
    case '(':
        return 1;
    default:
        break;
    }
    int64_t length = 0;
    if (!parse_integer(token->content, &length) || length < -1 || length > MAX_LENGTH) {
        return -1;
    }
    token->content.size = 0;
    switch (bytes[0]) {
    case '$':
    case '!':
    case '=':
        return length < 0 ? 1 : read_string(bytes, size, length, token);
    case '*':
    case '~':
    case '>':
        token->children = MAX(length, 0);
        break;
    case '%':
        token->children = 2 * MAX(length, 0);
        break;
    case '|': /* attributes, and then the value that they describe */
        token->children = 2 * MAX(length, 0) + 1;
        break;
    default:
        return -1;
    }
    token->scalar = length < 0;
    return 1;
}

/* Nearly every token is a string of under a hundred bytes. */
static int read_token(const char *bytes, size_t size, struct token *token)
{
    if (size < 5 || bytes[0] != '$' || !g_ascii_isdigit(bytes[1])) {
        return read_any_token(bytes, size, token);
    }
    size_t digits = 1 + (g_ascii_isdigit(bytes[2]) != 0);
    if (memcmp(bytes + 1 + digits, "\r\n", 2) != 0) {
        return read_any_token(bytes, size, token);
    }
    *token = (struct token){.size = digits + 3, .scalar = true};
    int length = digits == 1 ? bytes[1] - '0' : 10 * (bytes[1] - '0') + bytes[2] - '0';
    return read_string(bytes, size, length, token);
}

ssize_t resp_frame(const char *bytes, size_t size)
{
    size_t offset = 0;
    for (int64_t missing = 1; missing > 0; missing--) {
        struct token token;
        int status = offset < size ? read_token(bytes + offset, size - offset, &token) : 0;
        if (status <= 0) {
            return status;
        }
        offset += token.size;
        missing += token.children;
    }
    return (ssize_t)offset;
}

bool resp_next(struct slice *rest, struct slice *item)
{
    struct token token;
    while (read_token(rest->bytes, rest->size, &token) > 0) {
        rest->bytes += token.size;
        rest->size -= token.size;
        if (token.scalar) {
            *item = token.content;
            return true;
        }
    }
    return false;
}

bool resp_integer(struct slice message, int64_t *value)
{
    return message.size > 3 && message.bytes[0] == ':' &&
           parse_integer((struct slice){message.bytes + 1, message.size - 3}, value);
}

/* printf would take a tenth of a busy run's time. */
void resp_append_number(GString *out, char type, size_t length)
{
    char text[24];
    char *start = text + sizeof text;
    *--start = '\n';
    *--start = '\r';
    do {
        *--start = (char)('0' + length % 10);
        length /= 10;
    } while (length > 0);
    *--start = type;
    g_string_append_len(out, start, text + sizeof text - start);
}

static void append_word(GString *out, struct slice word)
{
    resp_append_number(out, '$', word.size);
    g_string_append_len(out, word.bytes, (gssize)word.size);
    g_string_append_len(out, "\r\n", 2);
}

void resp_append(GString *out, const struct slice *words, size_t count)
{
    resp_append_number(out, '*', count);
    for (size_t i = 0; i < count; i++) {
        append_word(out, words[i]);
    }
}

void resp_append_words(GString *out, const char *const *words)
{
    resp_append_number(out, '*', g_strv_length((char **)words));
    for (; *words != NULL; words++) {
        append_word(out, slice_of(*words));
    }
}

void resp_downgrade(GString *out, struct slice message)
{
    for (struct token token; read_token(message.bytes, message.size, &token) > 0;) {
        size_t format = MIN(token.content.size, strlen("txt:"));
        switch (message.bytes[0]) {
        case '_':
            g_string_append(out, "$-1\r\n");
            break;
        case '#':
            resp_append_number(out, ':', slice_is(token.content, "t"));
            break;
        case ',':
        case '(':
            append_word(out, token.content);
            break;
        case '=':
            append_word(out,
                        (struct slice){token.content.bytes + format, token.content.size - format});
            break;
        case '%':
        case '~':
        case '>':
            resp_append_number(out, '*', (size_t)token.children);
            break;
        default:
            g_string_append_len(out, message.bytes, (gssize)token.size);
        }
        message = (struct slice){message.bytes + token.size, message.size - token.size};
    }
}

guint slice_hash(gconstpointer slice)
{
    const struct slice *text = slice;
    guint hash = 5381;
    for (size_t i = 0; i < text->size; i++) {
        hash = hash * 33 + (guchar)text->bytes[i];
    }
    return hash;
}

gboolean slice_equal(gconstpointer left, gconstpointer right)
{
    const struct slice *a = left;
    const struct slice *b = right;
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}
