// Command redsync is a locksim driver for redsync's Mutex, on one server or a quorum.
//
// The library has no watchdog, so this adds the usual one: a goroutine that calls Extend.
// A worker trusts its lock until Mutex.Until.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"math"
	"os"
	"sync"
	"time"

	"github.com/go-redsync/redsync/v4"
	pools "github.com/go-redsync/redsync/v4/redis"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"
)

type driver struct {
	settings
	locks *redsync.Redsync
}

// worker has one call at a time, and at most one hold.
type worker struct {
	hold   *hold
	cancel context.CancelFunc // interrupts the latest call
}

type hold struct {
	mutex     *redsync.Mutex
	extending sync.Mutex // Extend writes to the Mutex, and is not safe to call twice at once
	stop      context.CancelFunc
}

func connect(s settings) *driver {
	if s.Topology == "sentinel" || s.Topology == "cluster" {
		log.Fatalf("no topology %s", s.Topology)
	}
	var nodes []pools.Pool
	for _, address := range s.Redis {
		nodes = append(nodes, goredis.NewPool(redis.NewClient(&redis.Options{
			Addr:        address,
			Password:    s.Password,
			ReadTimeout: milliseconds(s.TimeoutMs),
		})))
	}
	return &driver{s, redsync.New(nodes...)}
}

func lock(ctx context.Context, mutex *redsync.Mutex, waitMs int64) error {
	if waitMs == 0 {
		return mutex.TryLockContext(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, milliseconds(waitMs))
	defer cancel()
	return mutex.LockContext(ctx)
}

func (d *driver) acquire(ctx context.Context, w *worker, c call) message {
	mutex := d.locks.NewMutex(c.Key,
		redsync.WithExpiry(milliseconds(d.LeaseMs)),
		redsync.WithRetryDelay(milliseconds(d.RetryEveryMs)),
		redsync.WithTries(math.MaxInt))
	if err := lock(ctx, mutex, c.WaitMs); err != nil {
		return failure(ctx, err)
	}
	reply := message{"ok": true, "valid_until_ms": monotonicMs(mutex.Until())}
	held, stop := context.WithCancel(context.Background())
	w.hold = &hold{mutex: mutex, stop: stop}
	if d.RenewEveryMs > 0 {
		go w.hold.heartbeat(held, milliseconds(d.RenewEveryMs), c)
	}
	return reply
}

func (h *hold) heartbeat(held context.Context, every time.Duration, c call) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for {
		select {
		case <-held.Done():
			return
		case <-ticker.C:
		}
		reply := h.extend(held)
		switch {
		case held.Err() != nil:
			return
		case reply["ok"] == true:
			send(message{"event": "renewed", "thread": c.Thread, "lock": c.Lock,
				"valid_until_ms": reply["valid_until_ms"]})
		case reply["unknown"] == true:
			log.Print("cannot renew: ", reply["error"])
		default:
			send(message{"event": "lost", "thread": c.Thread, "lock": c.Lock})
			return
		}
	}
}

func (h *hold) extend(ctx context.Context) message {
	h.extending.Lock()
	defer h.extending.Unlock()
	if ok, err := h.mutex.ExtendContext(ctx); !ok {
		return failure(ctx, err)
	}
	return message{"ok": true, "valid_until_ms": monotonicMs(h.mutex.Until())}
}

func (h *hold) release(ctx context.Context) message {
	h.stop()
	if ok, err := h.mutex.UnlockContext(ctx); !ok {
		return failure(ctx, err)
	}
	return message{"ok": true}
}

func failure(ctx context.Context, err error) message {
	if ctx.Err() != nil {
		return message{"ok": false, "error": "cancelled"}
	}
	var redisErr *redsync.RedisError
	unknown := errors.As(err, &redisErr) && !errors.Is(err, redsync.ErrLockAlreadyExpired)
	return message{"ok": false, "error": err.Error(), "unknown": unknown}
}

func (d *driver) perform(ctx context.Context, w *worker, c call) message {
	switch {
	case c.Op == "acquire" && c.Depth == 0:
		return d.acquire(ctx, w, c)
	case c.Op == "extend":
		return w.hold.extend(ctx)
	case c.Op == "release":
		return w.hold.release(ctx)
	default:
		return message{"ok": false, "error": "unsupported"}
	}
}

func main() {
	input := json.NewDecoder(os.Stdin)
	var s settings
	if err := input.Decode(&s); err != nil {
		log.Fatal(err)
	}
	d := connect(s)
	answer(s.ID, message{"ok": true, "supports": []string{"cancel"}})

	workers := map[int]*worker{}
	for {
		var c call
		if input.Decode(&c) != nil {
			return
		}
		w := workers[c.Thread]
		if w == nil {
			w = &worker{cancel: func() {}}
			workers[c.Thread] = w
		}
		if c.Op == "cancel" {
			w.cancel()
			answer(c.ID, message{"ok": true})
			continue
		}
		ctx, cancel := context.WithCancel(context.Background())
		w.cancel = cancel
		go func() { answer(c.ID, d.perform(ctx, w, c)) }()
	}
}
