/* TLS by OpenSSL, or a refusal in a build without it. */
#include "lib/runtime/tls.h"

#include "lib/runtime/failure.h"

#ifdef WL_WITH_TLS

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

struct wl_tls {
    SSL_CTX *context;
    BIO_METHOD *sender;
    char *server_name;
};

/* The oldest error is the cause; the rest are its consequences. */
static const char *take_reason(void)
{
    unsigned long code = ERR_get_error();
    ERR_clear_error();
    if (ERR_GET_LIB(code) == ERR_LIB_SYS) {
        return wl_system_reason(ERR_GET_REASON(code));
    }
    const char *reason = ERR_reason_error_string(code);
    return reason != NULL ? reason : "unknown error";
}

/* OpenSSL's own socket writer would raise SIGPIPE. */
static int send_quietly(BIO *bio, const char *bytes, int size)
{
    ssize_t sent = send((int)(intptr_t)BIO_get_data(bio), bytes, size, MSG_NOSIGNAL);
    BIO_clear_retry_flags(bio);
    if (sent < 0 && errno == EAGAIN) {
        BIO_set_retry_write(bio);
    }
    return (int)sent;
}

static long control_sender(BIO *bio, int command, long number, void *pointer)
{
    (void)bio, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

/* Without this, an encrypted key makes OpenSSL prompt on the terminal. */
static int refuse_passphrase(char *buffer, int size, int writing, void *context)
{
    (void)buffer, (void)size, (void)writing, (void)context;
    return -1;
}

static enum wl_code load_files(SSL_CTX *context, const struct wl_options *options,
                               struct wl_error *error)
{
    const char *authorities = options->tls_ca_file;
    const char *certificate = options->tls_cert_file;
    const char *key = options->tls_key_file != NULL ? options->tls_key_file : certificate;
    const char *unreadable = NULL;
    if (key != NULL && certificate == NULL) {
        return wl_fail(error, WL_INVALID, "cannot set up TLS: tls_key_file needs tls_cert_file");
    }
    if (authorities == NULL) {
        SSL_CTX_set_default_verify_paths(context);
    }
    if (authorities != NULL && SSL_CTX_load_verify_locations(context, authorities, NULL) != 1) {
        unreadable = authorities;
    } else if (certificate && SSL_CTX_use_certificate_chain_file(context, certificate) != 1) {
        unreadable = certificate;
    } else if (key != NULL && SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM) != 1) {
        unreadable = key;
    }
    if (unreadable != NULL) {
        return wl_fail(error, WL_INVALID, "cannot load %s for TLS: %s", unreadable, take_reason());
    }
    return WL_OK;
}

enum wl_code wl_tls_new(const struct wl_options *options, struct wl_tls **out,
                        struct wl_error *error)
{
    /* The client's thread may still be renewing while the process runs its exit handlers. */
    OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, NULL);
    ERR_clear_error();
    struct wl_tls *tls = *out = calloc(1, sizeof *tls);
    if (tls != NULL) {
        tls->context = SSL_CTX_new(TLS_client_method());
        tls->sender = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "watchlock");
        tls->server_name = strdup(options->tls_server_name != NULL ? options->tls_server_name : "");
    }
    if (tls == NULL || tls->context == NULL || tls->sender == NULL || tls->server_name == NULL) {
        return wl_fail(error, WL_SYSTEM, "cannot set up TLS: out of memory");
    }
    BIO_meth_set_write(tls->sender, send_quietly);
    BIO_meth_set_ctrl(tls->sender, control_sender);
    SSL_CTX_set_min_proto_version(tls->context, TLS1_2_VERSION);
    SSL_CTX_set_verify(tls->context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_default_passwd_cb(tls->context, refuse_passphrase);
    SSL_CTX_set_mode(tls->context,
                     SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    return load_files(tls->context, options, error);
}

void wl_tls_free(struct wl_tls *tls)
{
    if (tls != NULL) {
        SSL_CTX_free(tls->context);
        BIO_meth_free(tls->sender);
        free(tls->server_name);
        free(tls);
    }
}

static bool expect_name(SSL *ssl, const char *name)
{
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), name) == 1) {
        return true;
    }
    SSL_set_hostflags(ssl, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return SSL_set1_host(ssl, name) == 1 && SSL_set_tlsext_host_name(ssl, name) == 1;
}

struct wl_tls_session *wl_tls_start(struct wl_tls *tls, int fd, const char *host)
{
    SSL *ssl = SSL_new(tls->context);
    BIO *sender = BIO_new(tls->sender);
    if (ssl == NULL || sender == NULL || SSL_set_rfd(ssl, fd) != 1 ||
        !expect_name(ssl, tls->server_name[0] != '\0' ? tls->server_name : host)) {
        BIO_free(sender);
        SSL_free(ssl);
        return NULL;
    }
    BIO_set_data(sender, (void *)(intptr_t)fd);
    BIO_set_init(sender, 1);
    SSL_set0_wbio(ssl, sender);
    SSL_set_connect_state(ssl);
    return (struct wl_tls_session *)ssl;
}

void wl_tls_end(struct wl_tls_session *session)
{
    SSL_free((SSL *)session);
}

static const char *describe_failure(const SSL *ssl)
{
    static _Thread_local char text[128];
    long verdict = SSL_get_verify_result(ssl);
    const char *reason = take_reason();
    if (verdict != X509_V_OK) {
        snprintf(text, sizeof text, "TLS certificate refused: %s",
                 X509_verify_cert_error_string(verdict));
    } else {
        snprintf(text, sizeof text, "TLS failed: %s", reason);
    }
    return text;
}

static struct wl_transfer blocked_or_failed(const SSL *ssl)
{
    int number = errno;
    switch (SSL_get_error(ssl, 0)) {
    case SSL_ERROR_WANT_READ:
        return (struct wl_transfer){0};
    case SSL_ERROR_WANT_WRITE:
        return (struct wl_transfer){.needs_room = true};
    case SSL_ERROR_ZERO_RETURN:
        return (struct wl_transfer){.failure = WL_CLOSED_BY_SERVER};
    case SSL_ERROR_SYSCALL:
        return (struct wl_transfer){.failure =
                                        number ? wl_system_reason(number) : WL_CLOSED_BY_SERVER};
    default:
        return (struct wl_transfer){.failure = describe_failure(ssl)};
    }
}

struct wl_transfer wl_tls_read(struct wl_tls_session *session, char *bytes, size_t size)
{
    SSL *ssl = (SSL *)session;
    struct wl_transfer done = {0};
    ERR_clear_error();
    errno = 0;
    return SSL_read_ex(ssl, bytes, size, &done.size) == 1 ? done : blocked_or_failed(ssl);
}

struct wl_transfer wl_tls_write(struct wl_tls_session *session, const char *bytes, size_t size)
{
    SSL *ssl = (SSL *)session;
    struct wl_transfer done = {0};
    ERR_clear_error();
    errno = 0;
    return SSL_write_ex(ssl, bytes, size, &done.size) == 1 ? done : blocked_or_failed(ssl);
}

#else

enum wl_code wl_tls_new(const struct wl_options *options, struct wl_tls **out,
                        struct wl_error *error)
{
    (void)options, (void)out;
    return wl_fail(error, WL_INVALID, "cannot set up TLS: libwatchlock was built without OpenSSL");
}

void wl_tls_free(struct wl_tls *tls)
{
    (void)tls;
}

/* With no struct wl_tls, no session ever starts. */

struct wl_tls_session *wl_tls_start(struct wl_tls *tls, int fd, const char *host)
{
    (void)tls, (void)fd, (void)host;
    return NULL;
}

void wl_tls_end(struct wl_tls_session *session)
{
    (void)session;
}

struct wl_transfer wl_tls_read(struct wl_tls_session *session, char *bytes, size_t size)
{
    return wl_tls_write(session, bytes, size);
}

struct wl_transfer wl_tls_write(struct wl_tls_session *session, const char *bytes, size_t size)
{
    (void)session, (void)bytes, (void)size;
    return (struct wl_transfer){.failure = "libwatchlock was built without OpenSSL"};
}

#endif
