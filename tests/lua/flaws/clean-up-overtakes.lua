-- orphan: a clean-up does not wait for the request that it undoes.
ACQUIRE = ACQUIRE:gsub("now_us > tonumber%(ARGV%[3%]%)", "false")
local careful = clean_up
function clean_up(lock, value)
  careful(lock, value, 0)
end
