-- orphan: a renewal that crosses the release makes the key again.
RENEW = [[ redis.call("SET", KEYS[1], ARGV[1], "NX", "PX", ARGV[2]) ]] .. RENEW
