#include "sim/servers/resp.h"
#include "tests/support/testing.h"

static ssize_t frame(const char *text)
{
    return resp_frame(text, strlen(text));
}

static void a_message_is_whole_only_with_its_last_byte(void **state)
{
    (void)state;
    static const char *const messages[] = {
        "+OK\r\n",
        "$-1\r\n",
        "$4\r\na\r\nb\r\n",
        "*0\r\n",
        "*2\r\n*1\r\n:1\r\n*-1\r\n",
        "%1\r\n+key\r\n_\r\n",
        ">2\r\n#t\r\n,1.5\r\n",
        "|1\r\n+ttl\r\n:3\r\n=7\r\ntxt:abc\r\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(messages); i++) {
        size_t size = strlen(messages[i]);
        for (size_t part = 0; part < size; part++) {
            assert_int_equal(resp_frame(messages[i], part), 0);
        }
        g_autofree char *followed = g_strconcat(messages[i], ":1\r\n", NULL);
        assert_int_equal(frame(followed), size);
    }
}

static void other_protocols_and_impossible_lengths_are_refused(void **state)
{
    (void)state;
    assert_int_equal(frame("GET / HTTP/1.1\r\n"), -1);
    assert_int_equal(frame("+OK\n"), -1);
    assert_int_equal(frame("$2\r\nabc\r\n"), -1);
    assert_int_equal(frame("$-2\r\n"), -1);
    assert_int_equal(frame("*99999999999999999999\r\n"), -1);
}

static void a_command_reads_back_word_by_word(void **state)
{
    (void)state;
    const char *words[] = {"SET", "", "two\r\nlines", NULL};
    g_autoptr(GString) command = g_string_new(NULL);
    resp_append_words(command, words);
    struct slice rest = {command->str, command->len};
    struct slice word;
    for (const char **expected = words; *expected != NULL; expected++) {
        assert_true(resp_next(&rest, &word) && slice_is(word, *expected));
    }
    assert_false(resp_next(&rest, &word));
}

static void resp3_is_downgraded_as_redis_would(void **state)
{
    (void)state;
    g_autoptr(GString) out = g_string_new(NULL);
    resp_downgrade(out,
                   slice_of(">5\r\n_\r\n#t\r\n%1\r\n,1.5\r\n=7\r\ntxt:abc\r\n~0\r\n$1\r\n_\r\n"));
    assert_string_equal(out->str,
                        "*5\r\n$-1\r\n:1\r\n*2\r\n$3\r\n1.5\r\n$3\r\nabc\r\n*0\r\n$1\r\n_\r\n");
}

static void integers_span_the_whole_range(void **state)
{
    (void)state;
    int64_t value = 0;
    assert_true(resp_integer(slice_of(":-9223372036854775808\r\n"), &value) && value == INT64_MIN);
    assert_true(resp_integer(slice_of(":9223372036854775807\r\n"), &value) && value == INT64_MAX);
    assert_false(resp_integer(slice_of(":9223372036854775808\r\n"), &value));
    assert_false(resp_integer(slice_of(":-\r\n"), &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_is_whole_only_with_its_last_byte),
        cmocka_unit_test(other_protocols_and_impossible_lengths_are_refused),
        cmocka_unit_test(a_command_reads_back_word_by_word),
        cmocka_unit_test(resp3_is_downgraded_as_redis_would),
        cmocka_unit_test(integers_span_the_whole_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
