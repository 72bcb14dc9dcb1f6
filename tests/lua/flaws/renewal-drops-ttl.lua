-- overlong-lease: renewal writes the key again, without its TTL.
RENEW = RENEW:gsub('return redis.call%("PEXPIRE".*', 'redis.call("SET", KEYS[1], ARGV[1]) return 1')
