-- Every Lua file here is a lock: see docs/lua-locks.md.
std = "lua54"
max_line_length = 100
globals = {"acquire", "wait", "renew", "watchdog", "release"}
read_globals = {
  "redis", "redis_at", "node_count", "subscribe", "spawn", "sleep", "now_ms", "wall_ms",
  "random_id", "lost", "valid_until", "alive", "give_up",
}
not_globals = {
  "collectgarbage", "coroutine", "debug", "dofile", "io", "load", "loadfile", "os", "package",
  "require", "warn",
}

-- These are appended to scenarios/locks/fenced.lua, and replace parts of it.
files["tests/lua/flaws"] = {
  globals = {
    "ACQUIRE", "RENEW", "RELEASE", "redis_time_us", "trust", "clean_up", "random_id", "pcall",
  },
}
