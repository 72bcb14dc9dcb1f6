-- Redlock, for `topology: quorum`: a majority of nodes, and a deadline that allows for drift.

local RENEW = [[
  if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
  return redis.call("PEXPIRE", KEYS[1], ARGV[2])
]]

local RELEASE = [[
  if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
  return redis.call("DEL", KEYS[1])
]]

local MAJORITY = node_count() // 2 + 1

-- Counts the nodes that said yes, and those that said no. The rest gave no answer.
local function ask_all(...)
  local yes, no = 0, 0
  for node = 1, node_count() do
    local answered, reply = pcall(redis_at, node, ...)
    if reply == "OK" or reply == 1 then
      yes = yes + 1
    elseif answered then
      no = no + 1
    end
  end
  return yes, no
end

local function deadline_ms(lock)
  return now_ms() + lock.lease_ms * 0.99 - 2
end

function acquire(lock)
  local value, until_ms = random_id(), deadline_ms(lock)
  local yes = ask_all("SET", lock.key, value, "NX", "PX", lock.lease_ms)
  if yes < MAJORITY or now_ms() >= until_ms then
    ask_all("EVAL", RELEASE, 1, lock.key, value)
    return false
  end
  lock.value = value
  valid_until(lock, until_ms)
  return true
end

-- At random, so that clients who split the vote don't do so again.
function wait(lock, remaining_ms)
  sleep(math.min(lock.retry_every_ms * (0.5 + math.random() / 2), remaining_ms))
end

function renew(lock)
  local until_ms = deadline_ms(lock)
  local yes, no = ask_all("EVAL", RENEW, 1, lock.key, lock.value, lock.lease_ms)
  if yes >= MAJORITY then valid_until(lock, until_ms) end
  return node_count() - no >= MAJORITY
end

function release(lock)
  return ask_all("EVAL", RELEASE, 1, lock.key, lock.value) >= MAJORITY
end
