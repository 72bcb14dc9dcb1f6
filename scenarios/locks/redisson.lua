-- Redisson's RLock: a re-entrant hash, one watchdog per client, and no word to a holder who lost.
--
-- `renew-every: never` stands for an explicit lease, which turns the watchdog off.

local ACQUIRE = [[
  local ttl = redis.call("PTTL", KEYS[1])
  if ttl ~= -2 and not redis.call("HGET", KEYS[1], ARGV[1]) then return 0 end
  redis.call("HINCRBY", KEYS[1], ARGV[1], 1)
  return redis.call("PEXPIRE", KEYS[1], ARGV[2])
]]

local RENEW = [[
  if not redis.call("HGET", KEYS[1], ARGV[1]) then return 0 end
  return redis.call("PEXPIRE", KEYS[1], ARGV[2])
]]

local RELEASE = [[
  if not redis.call("HGET", KEYS[1], ARGV[1]) then return 0 end
  local left = redis.call("HINCRBY", KEYS[1], ARGV[1], -1)
  if left > 0 then return redis.call("PEXPIRE", KEYS[1], ARGV[2]) end
  redis.call("DEL", KEYS[1])
  redis.call("PUBLISH", ARGV[3], 0)
  return 1
]]

local registrations = {} -- for each lock table, how many of its acquires the watchdog serves
local watching = false

local function channel(lock)
  return "redisson_lock__channel:{" .. lock.key .. "}"
end

local function run(script, lock)
  return redis("EVAL", script, 1, lock.key, lock.owner, lock.lease_ms, channel(lock)) == 1
end

local function unregister(lock)
  local count = registrations[lock] or 0
  registrations[lock] = count > 1 and count - 1 or nil
end

local function renew_all()
  for lock in pairs(registrations) do
    if not run(RENEW, lock) then unregister(lock) end
  end
end

-- It never asks whether a worker still lives, and an error only ends the round.
local function register(lock)
  registrations[lock] = (registrations[lock] or 0) + 1
  if watching then return end
  watching = true
  spawn(function()
    while next(registrations) do
      sleep(lock.renew_every_ms)
      pcall(renew_all)
    end
    watching = false
  end, "watchdog")
end

-- One replica's acknowledgement is enough, and none is needed if none is connected.
local function replicated(lock)
  if node_count() == 1 then return true end
  local replicas = tonumber(redis("INFO", "replication"):match("connected_slaves:(%d+)"))
  return replicas == 0 or redis("WAIT", replicas, lock.timeout_ms // 3) > 0
end

function acquire(lock)
  local answered, granted = pcall(run, ACQUIRE, lock)
  if not answered then
    give_up(lock) -- the caller gets the exception, and the request is not sent again
    error(granted)
  end
  if not granted then return false end
  if not replicated(lock) then
    run(RELEASE, lock)
    return false
  end
  if lock.renew_every_ms then register(lock) end
  return true
end

-- An expiry publishes nothing, so the key's TTL bounds the sleep. A broken subscription is made
-- again, and the waiter sleeps on without looking at the lock.
function wait(lock, remaining_ms)
  local releases <close> = subscribe(channel(lock))
  local ttl_ms = redis("PTTL", lock.key)
  if ttl_ms == -2 then return end
  local until_ms = now_ms() + (ttl_ms == -1 and remaining_ms or math.min(ttl_ms + 1, remaining_ms))
  local _, failure = pcall(releases.next, releases, until_ms - now_ms())
  if failure == "cancelled" then error(failure) end
  if failure == "closed" then
    local again <close> = subscribe(channel(lock))
    again:next(math.max(until_ms - now_ms(), 0))
  end
end

function release(lock)
  local answered, mine = pcall(run, RELEASE, lock)
  unregister(lock)
  if not answered then error(mine) end
  return mine
end
