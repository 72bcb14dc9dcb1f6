-- A failed attempt is undone on every node.

local RELEASE = [[
  if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
  return redis.call("DEL", KEYS[1])
]]

local function release_at(nodes, lock)
  for _, node in ipairs(nodes) do
    pcall(redis_at, node, "EVAL", RELEASE, 1, lock.key, lock.owner)
  end
end

function acquire(lock)
  local granted = {}
  lock.asked = {}
  for node = 1, node_count() do
    local _, reply = pcall(redis_at, node, "SET", lock.key, lock.owner, "NX", "PX", lock.lease_ms)
    table.insert(lock.asked, node)
    if reply == "OK" then table.insert(granted, node) end
  end
  if #granted > node_count() / 2 then return true end
  release_at(lock.asked, lock)
  return false
end

function release(lock)
  release_at(lock.asked, lock)
end
