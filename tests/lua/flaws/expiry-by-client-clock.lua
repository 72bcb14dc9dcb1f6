-- overlong-lease: the deadline in Redis comes from the client's wall clock.
RENEW = RENEW:gsub("PEXPIRE", "PEXPIREAT")
function renew(lock)
  local sent_ms = now_ms()
  if redis("EVAL", RENEW, 1, lock.key, lock.value, wall_ms() + lock.lease_ms) == 0 then
    return false
  end
  trust(lock, sent_ms)
end
