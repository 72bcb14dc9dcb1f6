/* URLs as people type them. Nothing here connects. */
#include <glib.h>

#include "lib/runtime/url.h"
#include "tests/support/testing.h"

static struct wl_url url;

static void append_part(GString *text, const char *label, const char *value)
{
    if (value != NULL) {
        g_string_append_printf(text, " %s=%s", label, value);
    }
}

static char *describe(void)
{
    static const char *const topologies[] = {"primary", "quorum", "sentinel", "cluster"};
    GString *text = g_string_new(topologies[url.topology]);
    g_string_append(text, url.tls ? " tls" : "");
    for (int i = 0; i < url.host_count; i++) {
        g_string_append_printf(text, " %s|%d", url.hosts[i].host, url.hosts[i].port);
    }
    if (url.database != 0) {
        g_string_append_printf(text, " db=%d", url.database);
    }
    append_part(text, "user", url.user);
    append_part(text, "password", url.password);
    append_part(text, "master", url.master);
    append_part(text, "sentinel_user", url.sentinel_user);
    append_part(text, "sentinel_password", url.sentinel_password);
    return g_string_free(text, FALSE);
}

static void each_form_is_understood(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"redis://cache", "primary cache|6379"},
        {" REDIS://cache:7000/\r\n", "primary cache|7000"},
        {"redis://cache/3", "primary cache|6379 db=3"},
        {"redis://cache?db=3", "primary cache|6379 db=3"},
        {"rediss://[::1]:7000", "primary tls ::1|7000"},
        {"redis://:@cache", "primary cache|6379"},
        {"redis://secret@cache", "primary cache|6379 password=secret"},
        {"redis://app:p%40%3f%25@cache", "primary cache|6379 user=app password=p@?%"},
        {"redis://:a/b@c+d=:#@cache/1", "primary cache|6379 db=1 password=a/b@c+d=:#"},
        {"unix:///run/my%20redis@1.sock?db=2", "primary /run/my redis@1.sock|0 db=2"},
        {"unix://app:secret@/run/r.sock", "primary /run/r.sock|0 user=app password=secret"},
        {"redis+quorum://a,b:1, c/2", "quorum a|6379 b|1 c|6379 db=2"},
        {"rediss+cluster://:x@a,[::2]", "cluster tls a|6379 ::2|6379 password=x"},
        {"redis+sentinel://:x@a,b:1/main/4?sentinel_user=u&sentinel_password=y",
         "sentinel a|26379 b|1 db=4 password=x master=main sentinel_user=u sentinel_password=y"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *complaint = wl_url_parse(cases[i][0], &url);
        g_autofree char *found = complaint == NULL ? describe() : g_strdup(complaint);
        assert_string_equal(found, cases[i][1]);
    }
}

static void each_mistake_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "must start with redis://"},
        {"cache:6379", "must start with redis://"},
        {"http://cache", "must start with redis://"},
        {"redis://", "host name is missing"},
        {"redis://my cache", "malformed"},
        {"redis://cache:", "port must be"},
        {"redis://cache:65536", "port must be"},
        {"redis://app:secret", "port must be"},
        {"redis://::1", "port must be"},
        {"redis://[::1", "IPv6"},
        {"redis://cache/-1", "database must be a number"},
        {"redis://cache/99999999999", "database must be a number"},
        {"redis://cache/1?db=2", "database twice"},
        {"redis://cache/1?db=0", "database twice"},
        {"redis://cache?ssl=true", "unknown parameter"},
        {"redis://:100%@cache", "%25"},
        {"redis://:a%00b@cache", "escape"},
        {"redis://:a?b@cache", "%3F"},
        {"redis://a,b", "several hosts"},
        {"redis+quorum://a,b,A:6379", "host twice"},
        {"redis+cluster://a/1", "only database 0"},
        {"redis+sentinel://a", "name the master"},
        {"unix://redis.sock", "absolute"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_contains(wl_url_parse(cases[i][0], &url), cases[i][1]);
    }
}

static void what_is_too_long_is_refused(void **state)
{
    (void)state;
    g_autofree char *path = g_strdup_printf("unix:///%0107d", 0);
    assert_contains(wl_url_parse(path, &url), "107 bytes");
    g_autofree char *password = g_strdup_printf("redis://:%09000d@cache", 0);
    assert_contains(wl_url_parse(password, &url), "8191 bytes");

    g_autoptr(GString) hosts = g_string_new("redis+cluster://a");
    for (int i = 1; i <= WL_URL_MAX_HOSTS; i++) {
        assert_null(wl_url_parse(hosts->str, &url));
        g_string_append_printf(hosts, ",a:%d", i);
    }
    assert_contains(wl_url_parse(hosts->str, &url), "64 hosts");
}

static void any_escaped_password_comes_back_whole(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        char password[17] = "";
        for (int i = g_rand_int_range(random, 0, 16); i >= 0; i--) {
            password[i] = (char)g_rand_int_range(random, 1, 256);
        }
        g_autofree char *escaped = g_uri_escape_string(password, NULL, FALSE);
        g_autofree char *text = g_strdup_printf("redis://:%s@cache", escaped);
        assert_null(wl_url_parse(text, &url));
        assert_string_equal(url.password, password);
    }
}

static void any_jumble_is_refused_or_names_a_host(void **state)
{
    (void)state;
    static const char *const schemes[] = {"redis://", "unix://", "redis+sentinel://"};
    static const char *const pieces[] = {"a", "1", ":", "@", "/", "?",  "&",  "=",
                                         ",", "[", "]", "%", " ", "db", "%41"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new(schemes[round % G_N_ELEMENTS(schemes)]);
        for (int i = g_rand_int_range(random, 0, 10); i > 0; i--) {
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        }
        if (wl_url_parse(text->str, &url) == NULL) {
            assert_true(url.host_count > 0 && url.hosts[0].host[0] != '\0');
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_is_understood),
        cmocka_unit_test(each_mistake_is_named),
        cmocka_unit_test(what_is_too_long_is_refused),
        cmocka_unit_test(any_escaped_password_comes_back_whole),
        cmocka_unit_test(any_jumble_is_refused_or_names_a_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
