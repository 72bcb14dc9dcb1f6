-- stall: the sleep between attempts doubles without a cap.
function wait(lock, remaining_ms)
  lock.backoff_ms = (lock.backoff_ms or 50) * 2
  sleep(math.min(lock.backoff_ms, remaining_ms))
end
