-- Replace these three functions with your own lock, line by line: one redis(...) for each command
-- that your code sends. A call raises "timeout", "closed" or Redis's error, and pcall catches it.
--
-- `lock` has key, owner, client, thread, lease_ms, renew_every_ms and options, and you may add to
-- it. There are also sleep(ms), now_ms(), wall_ms(), random_id(), spawn(fn) and subscribe(channel).

local IF_MINE = [[
  if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
  return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
]]

-- One attempt. Return false, true, or true and a fencing token.
function acquire(lock)
  -- The worker stops believing at this time. Delete both valid_until lines if yours never does.
  valid_until(lock, now_ms() + lock.lease_ms)
  return redis("SET", lock.key, lock.owner, "NX", "PX", lock.lease_ms) == "OK"
end

-- Optional. Called every `renew-every`; false tells the worker that it has lost the lock.
function renew(lock)
  local sent_ms = now_ms()
  local mine = redis("EVAL", IF_MINE, 1, lock.key, lock.owner, "PEXPIRE", lock.lease_ms) == 1
  if mine then valid_until(lock, sent_ms + lock.lease_ms) end
  return mine
end

-- False means "it wasn't mine".
function release(lock)
  return redis("EVAL", IF_MINE, 1, lock.key, lock.owner, "DEL") == 1
end
