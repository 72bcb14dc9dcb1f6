/* libwatchlock: a Redis lock with a watchdog, fencing tokens and notice of loss.
 *
 * A lock is a name, and belongs to the thread that took it. Every function is thread-safe, and
 * those that talk to Redis block. Those that return a code also fill *error, which may be NULL. The
 * library never prints, exits, raises SIGPIPE or takes a signal on its own thread. */
#ifndef WATCHLOCK_H
#define WATCHLOCK_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

enum wl_code {
    WL_OK = 0,
    WL_BUSY,        /* another held the lock until the wait was over */
    WL_CANCELLED,   /* by wl_cancel */
    WL_NOT_HELD,    /* this thread doesn't hold the lock */
    WL_LOST,        /* this thread held the lock, and can no longer count on it */
    WL_UNAVAILABLE, /* Redis could not be reached, or didn't answer in time */
    WL_REFUSED,     /* Redis answered with an error, such as a wrong password */
    WL_INVALID,     /* a bad argument or setting, or a call that cannot work where it was made */
    WL_CLOSED,      /* the client is closing, or belongs to the parent of this forked process */
    WL_SYSTEM,      /* out of memory, threads or file descriptors */
};

struct wl_error {
    enum wl_code code;
    char message[384]; /* the action, the object and the reason; never a password */
};

/* For wait_ms, and the time left of a key that has no expiry. */
#define WL_FOREVER INT64_MAX
/* For renew_every_ms: every lease is fixed. */
#define WL_NEVER INT64_MAX
/* For replica_acks: don't wait for replicas. */
#define WL_NO_ACKS (-1)

/* One thread's hold of one lock. */
struct wl_hold {
    const char *name;
    uint64_t token;         /* greater than that of any earlier hold of the lock */
    int64_t valid_until_ms; /* on the clock of wl_now_ms */
};

/* Zero or NULL picks the default, so set only what you need. Strings are copied. */
struct wl_options {
    /* redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]       (rediss:// for TLS)
     * unix://[[USER]:PASSWORD@]/PATH[?db=DB]
     * redis+sentinel://[[USER]:PASSWORD@]HOST[:PORT],.../MASTER[/DB]
     * redis+cluster://[[USER]:PASSWORD@]HOST[:PORT],...
     * redis+quorum://[[USER]:PASSWORD@]HOST[:PORT],...[/DB] */
    const char *url;

    int64_t lease_ms;       /* default 30,000 */
    int64_t renew_every_ms; /* default lease_ms / 3 */
    int64_t timeout_ms;     /* for one Redis command; default 3,000, or less for a short lease */
    int64_t max_hold_ms;    /* a hold that lasts this long is lost; default no cap */
    double drift;           /* the share of a lease that a holder doesn't count on; default 0.01 */
    int replica_acks;       /* replicas that must confirm a grant or renewal */
    bool connect_later;     /* wl_open succeeds without Redis */

    /* Both run on the client's thread, which renews every lock: return quickly, and make no call
     * that talks to Redis. `hold` lasts until the callback returns. By then its thread may have
     * unlocked and locked again; the token tells holds apart. */
    void (*on_lost)(void *context, const struct wl_hold *hold, const char *reason);
    void (*on_renewed)(void *context, const struct wl_hold *hold, int64_t round_trip_us);
    void *context;

    const char *tls_ca_file;   /* default: the system's authorities */
    const char *tls_cert_file; /* a client certificate, with tls_key_file */
    const char *tls_key_file;
    const char *tls_server_name; /* the name that certificates must bear; default: each host's */
};

struct wl_client;

/* Checks the settings, starts the client's thread and connects. From then on the client reconnects
 * by itself. On failure *client is NULL. */
enum wl_code wl_open(const struct wl_options *options, struct wl_client **client,
                     struct wl_error *error);

/* Ends every wait with WL_CLOSED, releases every lock and frees the client, which may be NULL.
 * No call on the client may start once this one has, and no callback runs after it. */
void wl_close(struct wl_client *client);

/* Ends waits from another thread. Start it zeroed, and leave its field to the library. */
struct wl_canceller {
    bool cancelled;
};

struct wl_lock_options {
    int64_t wait_ms;        /* 0 tries once; WL_FOREVER waits */
    int64_t fixed_lease_ms; /* this hold's lease, which the watchdog doesn't renew */
    struct wl_canceller *canceller;
};

/* Takes the lock, or enters it again if this thread holds it. With NULL options it waits for ever.
 * `hold` may be NULL. */
enum wl_code wl_lock(struct wl_client *client, const char *name,
                     const struct wl_lock_options *options, struct wl_hold *hold,
                     struct wl_error *error);

/* Ends the waits that use `canceller`, now and in future, with WL_CANCELLED. */
void wl_cancel(struct wl_client *client, struct wl_canceller *canceller);

/* Undoes one successful wl_lock, whatever it returns; the last one releases the lock. WL_LOST says
 * that the work was not protected to its end. After WL_UNAVAILABLE the client finishes the release
 * by itself. */
enum wl_code wl_unlock(struct wl_client *client, const char *name, struct wl_error *error);

/* Resets the hold's lease to its full length now. `hold` may be NULL. */
enum wl_code wl_extend(struct wl_client *client, const char *name, struct wl_hold *hold,
                       struct wl_error *error);

/* Whether this thread holds the lock and may still count on it. It costs no round trip.
 * If so it fills `hold`, which may be NULL. */
bool wl_is_held(struct wl_client *client, const char *name, struct wl_hold *hold);

/* How many calls of wl_unlock this thread owes, even if the hold is lost. No round trip. */
int wl_hold_count(struct wl_client *client, const char *name);

/* What Redis says of a lock, whoever holds it. */
struct wl_lock_state {
    bool locked;
    int64_t time_left_ms; /* 0 if it isn't locked */
};

enum wl_code wl_inspect(struct wl_client *client, const char *name, struct wl_lock_state *state,
                        struct wl_error *error);

/* Frees the lock whoever holds it; a holder in another client learns at its next renewal.
 * `was_locked` may be NULL. */
enum wl_code wl_force_unlock(struct wl_client *client, const char *name, bool *was_locked,
                             struct wl_error *error);

/* The clock of valid_until_ms. It counts time spent suspended, and ignores the wall clock. */
int64_t wl_now_ms(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
