-- silent-loss: renewal sets a shorter TTL than the client counts on.
RENEW = RENEW:gsub("ARGV%[2%]", "ARGV[2] / 2")
