"""A locksim driver for redis-py's Lock.

The library has no watchdog, so this adds the usual one: a thread that calls reacquire().
"""

import json
import sys
import threading
import time
from dataclasses import dataclass, field
from typing import Any

import redis
from redis.exceptions import LockError, RedisError
from redis.lock import Lock

Message = dict[str, Any]

OK: Message = {"ok": True}
UNSUPPORTED: Message = {"ok": False, "error": "unsupported"}

output = threading.Lock()


def send(message: Message) -> None:
    with output:
        print(json.dumps(message | {"at_ms": time.monotonic() * 1000}), flush=True)


@dataclass
class Hold:
    lock: Lock
    released: threading.Event = field(default_factory=threading.Event)


class Driver:
    def __init__(self, settings: Message) -> None:
        if settings["topology"] not in ("single", "replicated"):
            sys.exit(f"no topology {settings['topology']}")
        host, port = settings["redis"][0].split(":")
        self.settings = settings
        self.holds: dict[int, Hold] = {}
        self.redis = redis.Redis(
            host=host,
            port=int(port),
            password=settings["password"],
            socket_timeout=settings["timeout_ms"] / 1000,
        )

    def acquire(self, call: Message) -> Message:
        if call["depth"] > 0:
            return UNSUPPORTED
        lock = self.redis.lock(
            call["key"],
            timeout=self.settings["lease_ms"] / 1000,
            sleep=self.settings["retry_every_ms"] / 1000,
            thread_local=False,  # The heartbeat's thread needs the token too.
        )
        if not lock.acquire(blocking_timeout=call["wait_ms"] / 1000):
            return {"ok": False}
        hold = self.holds[call["thread"]] = Hold(lock)
        if self.settings["renew_every_ms"] is not None:
            threading.Thread(target=self.heartbeat, args=(hold, call), daemon=True).start()
        return OK

    def heartbeat(self, hold: Hold, call: Message) -> None:
        worker = {"thread": call["thread"], "lock": call["lock"]}
        while not hold.released.wait(self.settings["renew_every_ms"] / 1000):
            try:
                hold.lock.reacquire()
            except LockError:
                if not hold.released.is_set():
                    send({"event": "lost"} | worker)
                return
            except RedisError as error:
                print("cannot renew:", error, file=sys.stderr)

    def extend(self, call: Message) -> Message:
        self.holds[call["thread"]].lock.reacquire()
        return OK

    def release(self, call: Message) -> Message:
        hold = self.holds.pop(call["thread"])
        hold.released.set()
        hold.lock.release()
        return OK

    def answer(self, call: Message) -> None:
        operations = {"acquire": self.acquire, "extend": self.extend, "release": self.release}
        try:
            reply = operations.get(call["op"], lambda _: UNSUPPORTED)(call)
        except LockError as error:
            reply = {"ok": False, "error": str(error)}
        except RedisError as error:
            reply = {"ok": False, "error": str(error), "unknown": True}
        send({"id": call["id"]} | reply)


def main() -> None:
    init = json.loads(sys.stdin.readline())
    driver = Driver(init)
    send({"id": init["id"]} | OK)
    for line in sys.stdin:
        threading.Thread(target=driver.answer, args=(json.loads(line),), daemon=True).start()


if __name__ == "__main__":
    main()
