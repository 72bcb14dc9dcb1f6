#include "reports/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void append_printable(GString *out, const char *text, gboolean keep_lines)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *next = valid; *next != '\0'; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        if (character == '\n' || character == '\t') {
            character = character == '\n' && keep_lines ? '\n' : ' ';
        } else if (g_unichar_iscntrl(character) || character == 0xfffe || character == 0xffff) {
            character = 0xfffd;
        }
        g_string_append_unichar(out, character);
    }
}

void append_markup(GString *out, const char *text)
{
    g_autoptr(GString) printable = g_string_new(NULL);
    append_printable(printable, text, TRUE);
    g_autofree char *escaped = g_markup_escape_text(printable->str, -1);
    g_string_append(out, escaped);
}

/* GLib writes a control character as a reference, which XML forbids just as it does the character.
 * Every ampersand of the user's has become &amp;, so these can only be GLib's. */
static void replace_control_references(GString *markup)
{
    for (const char *found; (found = strstr(markup->str, "&#x")) != NULL;) {
        gssize place = found - markup->str;
        g_string_erase(markup, place, strchr(found, ';') + 1 - found);
        g_string_insert_unichar(markup, place, 0xfffd);
    }
}

void append_markup_printf(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *escaped = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_autoptr(GString) markup = g_string_new(escaped);
    replace_control_references(markup);
    append_printable(out, markup->str, TRUE);
}

void append_markdown(GString *out, const char *text)
{
    g_autoptr(GString) printable = g_string_new(NULL);
    append_printable(printable, text, FALSE);
    for (const char *next = printable->str; *next != '\0'; next++) {
        if (strchr("\\`*_[]<>|#&~$", *next) != NULL) {
            g_string_append_c(out, '\\');
        }
        g_string_append_c(out, *next);
    }
}

void append_wrapped(GString *out, const char *text, const char *indent, int width)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    int column = 0;
    for (char **word = words; *word != NULL; word++) {
        if (column > 0 && column + 1 + text_width(*word) > width) {
            g_string_append_c(out, '\n');
            column = 0;
        }
        const char *before = column == 0 ? indent : " ";
        g_string_append(out, before);
        append_printable(out, *word, FALSE);
        column += text_width(before) + text_width(*word);
    }
    g_string_append_c(out, '\n');
}

static int character_width(const char *text)
{
    gunichar character = g_utf8_get_char(text);
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

int text_width(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    int width = 0;
    for (const char *next = valid; *next != '\0'; next = g_utf8_next_char(next)) {
        width += character_width(next);
    }
    return width;
}

char *text_shortened(const char *text, int width)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (text_width(valid) <= width) {
        return g_steal_pointer(&valid);
    }
    const char *head_end = valid;
    const char *tail = valid + strlen(valid);
    for (int used = 0; used + 5 <= width;) {
        tail = g_utf8_prev_char(tail);
        used += character_width(head_end) + character_width(tail);
        head_end = g_utf8_next_char(head_end);
    }
    return g_strdup_printf("%.*s…%s", (int)(head_end - valid), valid, tail);
}

struct count_text count_grouped(int64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    struct count_text result = {{0}};
    char *next = result.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && digits[i - 1] != '-' && (length - i) % 3 == 0) {
            *next++ = ',';
        }
        *next++ = digits[i];
    }
    return result;
}

struct count_text count_of(int64_t count, const char *noun)
{
    struct count_text result;
    g_snprintf(result.text, sizeof result.text, "%s %s%s", count_grouped(count).text, noun,
               count == 1 ? "" : "s");
    return result;
}
