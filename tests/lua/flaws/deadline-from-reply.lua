-- silent-loss: the lease is counted from the reply, not from the request.
function trust(lock)
  valid_until(lock, now_ms() + lock.lease_ms * 0.99)
end
