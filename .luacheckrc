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
