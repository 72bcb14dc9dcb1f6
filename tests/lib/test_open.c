/* Opening a client: settings, logins, sockets and TLS. */
#include "sim/servers/server.h"
#include "tests/support/rig.h"
#include "tests/support/run.h"

#define assert_refused(code, part, ...)                                                            \
    do {                                                                                           \
        struct wl_client *client_ = NULL;                                                          \
        assert_code(wl_open(&(struct wl_options){.url = __VA_ARGS__}, &client_, &last_error),      \
                    code);                                                                         \
        assert_null(client_);                                                                      \
        assert_contains(last_error.message, part);                                                 \
        assert_null(strstr(last_error.message, "hunter"));                                         \
    } while (0)

static const char *url_of(struct node *node, const char *start, const char *end)
{
    return fleet_text(node->fleet, "%s127.0.0.1:%d%s", start, node->port, end);
}

static void settings_that_cannot_work_are_refused(void **state)
{
    const char *url = ((struct rig *)*state)->fleet->url;
    assert_refused(WL_INVALID, "renew", url, .lease_ms = 1000, .renew_every_ms = 2000);
    assert_refused(WL_INVALID, "renew", url, .lease_ms = 1000, .renew_every_ms = 1000);
    assert_refused(WL_INVALID, "renew", url, .renew_every_ms = 60000);
    assert_refused(WL_INVALID, "lease", url, .lease_ms = WL_FOREVER);
    assert_refused(WL_INVALID, "lease_ms is negative", url, .lease_ms = -1);
    assert_refused(WL_INVALID, "timeout_ms is negative", url, .timeout_ms = -1);
    assert_refused(WL_INVALID, "drift", url, .drift = 1);
    assert_refused(WL_INVALID, "drift", url, .drift = -0.5);
    assert_refused(WL_INVALID, "drift", url, .drift = __builtin_nan(""));
    assert_refused(WL_INVALID, "replica_acks", url, .replica_acks = -2);
    assert_refused(WL_INVALID, "rediss", url, .tls_ca_file = "ca.pem");
    assert_refused(WL_INVALID, "no url", NULL, .lease_ms = 1000);
    assert_refused(WL_INVALID, "port", "redis://app:hunter2");
}

static void bad_arguments_are_errors(void **state)
{
    struct wl_client *client = rig_client(*state, 0);
    assert_code(try_lock(NULL, "orders", 0), WL_INVALID);
    assert_code(try_lock(client, NULL, 0), WL_INVALID);
    assert_code(try_lock(client, "orders", -1), WL_INVALID);
    assert_code(wl_unlock(client, NULL, NULL), WL_INVALID);
    assert_code(wl_inspect(client, "orders", NULL, NULL), WL_INVALID);
    assert_code(wl_open(NULL, &(struct wl_client *){0}, NULL), WL_INVALID);
    struct wl_lock_options endless = {.fixed_lease_ms = WL_FOREVER};
    assert_code(wl_lock(client, "orders", &endless, NULL, &last_error), WL_INVALID);
    assert_false(wl_is_held(NULL, "orders", NULL));
    assert_false(is_locked(client, "orders"));
    wl_close(NULL);
}

static void a_key_of_another_type_is_left_alone(void **state)
{
    struct rig *rig = *state;
    ask(rig->redis, "SET orders precious");
    assert_int_not_equal(try_lock(rig_client(rig, 0), "orders", 0), WL_OK);
    assert_string_equal(ask(rig->redis, "GET orders"), "precious");
}

static void a_user_logs_in_and_chooses_a_database(void **state)
{
    struct rig *rig = *state;
    ask(rig->redis, "ACL SETUSER app on >hunter@2 ~* &* +@all -@admin -@dangerous +info +role");
    const char *url = url_of(rig->redis, "redis://app:hunter%402@", "/3");
    struct wl_client *holder = rig_client(rig, .url = url, .lease_ms = 600000);
    must_lock(holder, "orders");
    assert_contains(ask(rig->redis, "CLIENT LIST"), "user=app");
    assert_contains(ask(rig->redis, "INFO keyspace"), "db3:");
    assert_int_equal(ask_number(rig->redis, "DBSIZE"), 0);

    struct actor *waiter = actor_lock(rig, rig_client(rig, .url = url), "orders", WL_FOREVER);
    await_waiters(rig->redis, "orders", 1);
    assert_ok(unlock(holder, "orders"));
    assert_ok(actor_unlock(waiter));
}

static void a_refused_login_says_why_and_never_shows_the_password(void **state)
{
    struct rig *rig = *state;
    struct node *node = fleet_add(rig->fleet, "--requirepass hunter2");
    must_lock(rig_client(rig, .url = url_of(node, "redis://:hunter2@", "")), "orders");
    assert_refused(WL_REFUSED, "WRONGPASS", url_of(node, "redis://:hunter3@", ""));
    assert_refused(WL_REFUSED, "NOAUTH", url_of(node, "redis://", ""));
    assert_refused(WL_REFUSED, "out of range", url_of(node, "redis://:hunter2@", "/99"));

    /* Redis quotes the arguments of a command that it doesn't know. */
    node = fleet_add(rig->fleet, "--rename-command AUTH ''");
    assert_refused(WL_REFUSED, "127.0.0.1", url_of(node, "redis://:hunter2@", ""));
}

static void a_unix_socket_serves(void **state)
{
    struct rig *rig = *state;
    const char *folder = server_folder(rig->redis->server);
    must_lock(rig_client(rig, .url = fleet_text(rig->fleet, "unix://%s/redis.sock", folder)), "a");
    assert_int_equal(ask_number(rig->redis, "EXISTS a"), 1);
    assert_refused(WL_UNAVAILABLE, "No such file", fleet_text(rig->fleet, "unix://%s/no", folder));
}

static void a_client_may_open_before_its_server_starts(void **state)
{
    struct rig *rig = *state;
    node_kill(rig->redis);
    assert_refused(WL_UNAVAILABLE, "Connection refused", rig->fleet->url);

    struct actor *waiter =
        actor_lock(rig, rig_client(rig, .connect_later = true), "orders", WL_FOREVER);
    node_restart(rig->redis);
    assert_ok(actor_result(waiter));
}

#ifdef WL_WITH_TLS

static struct sandbox *certificates;

/* Each is its own authority. */
static int make_certificates(void **state)
{
    (void)state;
    sandbox_setup((void **)&certificates);
    return sandbox_shell(certificates,
                         "make() { openssl req -x509 -newkey ec -nodes -subj /CN=$1 -pkeyopt "
                         "ec_paramgen_curve:P-256 -addext subjectAltName=$2 -keyout $1.key "
                         "-out $1.pem; }; make server IP:127.0.0.1,DNS:redis.test && "
                         "make client DNS:client.test");
}

static int remove_certificates(void **state)
{
    (void)state;
    return sandbox_teardown((void **)&certificates);
}

static const char *file(const char *name)
{
    return sandbox_path(certificates, name);
}

static const char *start_tls_server(struct rig *rig, const char *asks_for_certificate)
{
    rig->redis = fleet_add(
        rig->fleet, fleet_text(rig->fleet,
                               "--port 0 --tls-port PORT --tls-cert-file '%s' --tls-key-file '%s' "
                               "--tls-ca-cert-file '%s' --tls-auth-clients %s",
                               file("server.pem"), file("server.key"), file("client.pem"),
                               asks_for_certificate));
    return rig->fleet->url = url_of(rig->redis, "rediss://", "");
}

static void locks_work_over_tls_and_survive_a_reconnection(void **state)
{
    struct rig *rig = *state;
    start_tls_server(rig, "no");
    struct wl_client *holder = rig_client(rig, .tls_ca_file = file("server.pem"),
                                          .lease_ms = 600000, .renew_every_ms = 20);
    struct wl_client *client =
        rig_client(rig, .tls_ca_file = file("server.pem"), .tls_server_name = "redis.test");
    g_autofree char *long_name = g_strnfill(1 << 20, 'n');
    must_lock(holder, long_name);
    assert_ok(unlock(holder, long_name));

    must_lock(holder, "orders");
    struct actor *waiter = actor_lock(rig, client, "orders", WL_FOREVER);
    await_waiters(rig->redis, "orders", 1);
    ask(rig->redis, "CLIENT KILL TYPE normal");
    await_renewals(rig, 3);
    assert_ok(unlock(holder, "orders"));
    assert_ok(actor_unlock(waiter));
}

static void a_server_that_cannot_prove_its_name_is_refused(void **state)
{
    const char *url = start_tls_server(*state, "no");
    assert_refused(WL_UNAVAILABLE, "TLS certificate refused", url);
    assert_refused(WL_UNAVAILABLE, "TLS certificate refused", url,
                   .tls_ca_file = file("client.pem"));
    assert_refused(WL_UNAVAILABLE, "mismatch", url, .tls_ca_file = file("server.pem"),
                   .tls_server_name = "other.test");
    assert_refused(WL_INVALID, "missing.pem for TLS: No such file", url,
                   .tls_ca_file = file("missing.pem"));
}

static void a_client_certificate_is_shown_when_asked_for(void **state)
{
    struct rig *rig = *state;
    const char *url = start_tls_server(rig, "yes");
    assert_refused(WL_UNAVAILABLE, "127.0.0.1", url, .tls_ca_file = file("server.pem"));
    assert_refused(WL_INVALID, "server.key", url, .tls_cert_file = file("client.pem"),
                   .tls_key_file = file("server.key"));
    must_lock(rig_client(rig, .tls_ca_file = file("server.pem"),
                         .tls_cert_file = file("client.pem"), .tls_key_file = file("client.key")),
              "orders");
}

static int run_tls_tests(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(locks_work_over_tls_and_survive_a_reconnection),
        rig_test(a_server_that_cannot_prove_its_name_is_refused),
        rig_test(a_client_certificate_is_shown_when_asked_for),
    };
    return cmocka_run_group_tests(tests, make_certificates, remove_certificates);
}

#else

static void tls_is_refused_in_a_build_without_it(void **state)
{
    struct rig *rig = *state;
    assert_refused(WL_INVALID, "without OpenSSL", url_of(rig->redis, "rediss://", ""));
}

static int run_tls_tests(void)
{
    const struct CMUnitTest tests[] = {server_test(tls_is_refused_in_a_build_without_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        server_test(settings_that_cannot_work_are_refused),
        server_test(bad_arguments_are_errors),
        server_test(a_key_of_another_type_is_left_alone),
        server_test(a_user_logs_in_and_chooses_a_database),
        rig_test(a_refused_login_says_why_and_never_shows_the_password),
        server_test(a_unix_socket_serves),
        server_test(a_client_may_open_before_its_server_starts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) + run_tls_tests();
}
