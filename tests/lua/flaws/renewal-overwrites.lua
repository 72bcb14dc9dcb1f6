-- silent-loss: renewal writes the key again, whoever has it.
RENEW = [[ redis.call("SET", KEYS[1], ARGV[1], "PX", ARGV[2]) return 1 ]]
