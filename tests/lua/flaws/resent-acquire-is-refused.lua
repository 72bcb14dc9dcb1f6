-- orphan: an acquire that is sent again is refused by its own key.
local protected = pcall
function pcall(call, command, script, ...)
  local answered, reply = protected(call, command, script, ...)
  if script == ACQUIRE and reply == "closed" then return protected(call, command, script, ...) end
  return answered, reply
end
