-- foreign-release: release deletes the key whoever owns it.
RELEASE = [[ return redis.call("DEL", KEYS[1]) ]]
