-- missed-renewal: renewal does not expect NOSCRIPT.
local sha
function renew(lock)
  local sent_ms = now_ms()
  sha = sha or redis("SCRIPT", "LOAD", RENEW)
  if redis("EVALSHA", sha, 1, lock.key, lock.value, lock.lease_ms) == 0 then return false end
  trust(lock, sent_ms)
end
