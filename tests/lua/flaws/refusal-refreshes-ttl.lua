-- foreign-renewal: an attempt sets the TTL even when it is refused.
ACQUIRE = ACQUIRE:gsub('ARGV%[2%]%) then return 0',
  'ARGV[2]) then redis.call("PEXPIRE", KEYS[1], ARGV[2]) return 0')
