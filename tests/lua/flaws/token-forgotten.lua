-- token-order: the token is a plain counter, which a restart resets.
ACQUIRE = ACQUIRE:gsub("%+ 1, now_us", "+ 1, 0")
