-- orphan: only timeouts and resets are cleaned up.
local careful, protected, last = clean_up, pcall, nil
function pcall(...)
  last = table.pack(protected(...))
  return table.unpack(last, 1, last.n)
end
function clean_up(...)
  if last[2] ~= "cancelled" then careful(...) end
end
