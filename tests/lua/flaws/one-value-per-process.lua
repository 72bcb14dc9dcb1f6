-- foreign-release: a process's threads share one owner value.
local value = random_id()
function random_id()
  return value
end
