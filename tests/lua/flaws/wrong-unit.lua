-- overlong-lease: milliseconds are sent as seconds.
RENEW = RENEW:gsub("PEXPIRE", "EXPIRE")
