/* Parses URLs in place. Each step cuts its part off the text and returns NULL, or a complaint. */
#include "lib/runtime/url.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/un.h>

#define REDIS_PORT 6379
#define SENTINEL_PORT 26379

static const struct scheme {
    const char *name;
    enum wl_topology topology;
    bool tls;
} schemes[] = {
    {"redis", WL_TOPOLOGY_PRIMARY, false},
    {"rediss", WL_TOPOLOGY_PRIMARY, true},
    {"redis+sentinel", WL_TOPOLOGY_SENTINEL, false},
    {"rediss+sentinel", WL_TOPOLOGY_SENTINEL, true},
    {"redis+cluster", WL_TOPOLOGY_CLUSTER, false},
    {"rediss+cluster", WL_TOPOLOGY_CLUSTER, true},
    {"redis+quorum", WL_TOPOLOGY_QUORUM, false},
    {"rediss+quorum", WL_TOPOLOGY_QUORUM, true},
};

static const char bad_escape[] = "it has a bad % escape; write a % itself as %25";

/* Ends `text` at its first `mark`, and returns what follows; NULL if there is no mark. */
static char *cut(char *text, char mark)
{
    char *found = strchr(text, mark);
    if (found == NULL) {
        return NULL;
    }
    *found = '\0';
    return found + 1;
}

/* Undoes % escapes. An empty or missing text leaves *value as it is. */
static const char *decode(char *text, const char **value)
{
    if (text == NULL || *text == '\0') {
        return NULL;
    }
    *value = text;
    for (const char *from = text; *from != '\0'; from++, text++) {
        if (*from != '%') {
            *text = *from;
            continue;
        }
        if (!isxdigit((unsigned char)from[1]) || !isxdigit((unsigned char)from[2])) {
            return bad_escape;
        }
        *text = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
        if (*text == '\0') {
            return bad_escape;
        }
        from += 2;
    }
    *text = '\0';
    return NULL;
}

static bool parse_number(const char *text, int low, int high, int *value)
{
    char *end = NULL;
    long long number = strtoll(text, &end, 10);
    *value = (int)number;
    return isdigit((unsigned char)*text) && *end == '\0' && number >= low && number <= high;
}

static const char *parse_database(const char *text, struct wl_url *url)
{
    if (text == NULL || *text == '\0') {
        return NULL;
    }
    if (url->names_database) {
        return "it names the database twice";
    }
    url->names_database = true;
    if (!parse_number(text, 0, INT_MAX, &url->database)) {
        return "the database must be a number, as in redis://host/2";
    }
    return url->topology == WL_TOPOLOGY_CLUSTER && url->database != 0
               ? "a cluster has only database 0"
               : NULL;
}

/* As for redis-cli, a lone word is the password. */
static const char *parse_credentials(char *text, struct wl_url *url)
{
    if (strchr(text, '?') != NULL) {
        return "it has a ? before an @; in a password, write ? as %3F and @ as %40";
    }
    char *password = cut(text, ':');
    if (password == NULL) {
        return decode(text, &url->password);
    }
    const char *complaint = decode(text, &url->user);
    return complaint != NULL ? complaint : decode(password, &url->password);
}

static const char *parse_parameter(char *key, struct wl_url *url)
{
    char *value = cut(key, '=');
    if (value == NULL) {
        return "a parameter has no value; in a password, write & as %26";
    }
    if (strcmp(key, "db") == 0) {
        return parse_database(value, url);
    }
    if (url->topology == WL_TOPOLOGY_SENTINEL && strcmp(key, "sentinel_user") == 0) {
        return decode(value, &url->sentinel_user);
    }
    if (url->topology == WL_TOPOLOGY_SENTINEL && strcmp(key, "sentinel_password") == 0) {
        return decode(value, &url->sentinel_password);
    }
    return "it has an unknown parameter; there are db and, for Sentinel, sentinel_user and "
           "sentinel_password";
}

static const char *parse_query(char *text, struct wl_url *url)
{
    const char *complaint = NULL;
    while (complaint == NULL && text != NULL && *text != '\0') {
        complaint = parse_parameter(strsep(&text, "&"), url);
    }
    return complaint;
}

static bool is_host_name(const char *text)
{
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || (text[size] && strchr("-._:%", text[size]))) {
        size++;
    }
    return size > 0 && size < 256 && text[size] == '\0';
}

static const char *parse_host(char *text, int default_port, struct wl_address *host)
{
    char *port = text;
    if (*text == '[') {
        port = cut(++text, ']');
        if (port == NULL || (*port != '\0' && *port != ':')) {
            return "an IPv6 address must look like [::1] or [::1]:6379";
        }
    }
    port = cut(port, ':');
    *host = (struct wl_address){text, default_port};
    if (port != NULL && !parse_number(port, 1, 65535, &host->port)) {
        return "a port must be a number from 1 to 65535";
    }
    return is_host_name(text) ? NULL : "a host name is missing or malformed";
}

static bool repeats_a_host(const struct wl_url *url, const struct wl_address *host)
{
    for (const struct wl_address *other = url->hosts; other < host; other++) {
        if (other->port == host->port && strcasecmp(other->host, host->host) == 0) {
            return true;
        }
    }
    return false;
}

static const char *parse_hosts(char *text, struct wl_url *url)
{
    if (url->topology == WL_TOPOLOGY_PRIMARY && strchr(text, ',') != NULL) {
        return "several hosts need redis+sentinel://, redis+cluster:// or redis+quorum://";
    }
    while (text != NULL) {
        if (url->host_count == WL_URL_MAX_HOSTS) {
            return "it has more than 64 hosts";
        }
        struct wl_address *host = &url->hosts[url->host_count++];
        const char *complaint =
            parse_host(strsep(&text, ","),
                       url->topology == WL_TOPOLOGY_SENTINEL ? SENTINEL_PORT : REDIS_PORT, host);
        if (complaint != NULL) {
            return complaint;
        }
        if (repeats_a_host(url, host)) {
            return "it names a host twice";
        }
        text = text != NULL ? text + strspn(text, " ") : NULL;
    }
    return NULL;
}

static const char *parse_path(char *text, struct wl_url *url)
{
    if (url->topology != WL_TOPOLOGY_SENTINEL) {
        return parse_database(text, url);
    }
    if (text == NULL || *text == '\0' || *text == '/') {
        return "it must name the master, as in redis+sentinel://host/mymaster";
    }
    const char *complaint = parse_database(cut(text, '/'), url);
    return complaint != NULL ? complaint : decode(text, &url->master);
}

static const char *parse_socket_path(char *text, struct wl_url *url)
{
    if (*text != '/') {
        return "a socket's path must be absolute, as in unix:///run/redis.sock";
    }
    url->host_count = 1;
    const char *complaint = decode(text, &url->hosts[0].host);
    if (complaint == NULL && strlen(text) >= sizeof((struct sockaddr_un){0}).sun_path) {
        return "the socket's path is longer than the system's limit of 107 bytes";
    }
    return complaint;
}

static const char *parse_scheme(const char *text, struct wl_url *url)
{
    for (size_t i = 0; i < sizeof schemes / sizeof *schemes; i++) {
        if (strcasecmp(text, schemes[i].name) == 0) {
            url->topology = schemes[i].topology;
            url->tls = schemes[i].tls;
            return NULL;
        }
    }
    return "it must start with redis://, rediss://, unix://, redis+sentinel://, redis+cluster:// "
           "or redis+quorum://";
}

/* People paste passwords with @ and / unescaped, and a socket's path may have an @ of its own. */
static char *find_end_of_credentials(char *text, bool is_socket)
{
    if (is_socket) {
        return *text == '/' ? NULL : strstr(text, "@/");
    }
    return strrchr(text, '@');
}

/* Everything after "://". */
static const char *parse_location(char *text, bool is_socket, struct wl_url *url)
{
    const char *complaint = NULL;
    char *at = find_end_of_credentials(text, is_socket);
    if (at != NULL) {
        *at = '\0';
        complaint = parse_credentials(text, url);
        text = at + 1;
    }
    if (complaint == NULL) {
        complaint = parse_query(cut(text, '?'), url);
    }
    if (complaint != NULL) {
        return complaint;
    }
    if (is_socket) {
        return parse_socket_path(text, url);
    }
    complaint = parse_path(cut(text, '/'), url);
    return complaint != NULL ? complaint : parse_hosts(text, url);
}

const char *wl_url_parse(const char *text, struct wl_url *url)
{
    *url = (struct wl_url){0};
    /* A URL read from a file often brings its line ending. */
    text += strspn(text, " \t\r\n");
    size_t size = strlen(text);
    while (size > 0 && isspace((unsigned char)text[size - 1])) {
        size--;
    }
    if (size >= sizeof url->text) {
        return "it is longer than 8191 bytes";
    }
    memcpy(url->text, text, size);

    char *separator = strstr(url->text, "://");
    if (separator == NULL) {
        return parse_scheme("", url);
    }
    *separator = '\0';
    bool is_socket = strcasecmp(url->text, "unix") == 0;
    const char *complaint = is_socket ? NULL : parse_scheme(url->text, url);
    return complaint != NULL ? complaint : parse_location(separator + 3, is_socket, url);
}
