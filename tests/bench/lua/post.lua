-- POSTs the lines of the file that the first argument names in turn, each time as a new heartbeat. The second argument is
-- the first resourceVersion. A mark is as long as what replaces it, so a request is one concatenation of prepared parts.
local VERSION, HEARD, ERA = "<<<<version>>>>", "<<<<<<<heard>>>>>>>>", "<<<<era>>>>"
local templates, version = {}, 0

local function cut(text)
  local template, from = { parts = {}, [VERSION] = {}, [HEARD] = {}, [ERA] = {} }, 1
  for start, mark, after in text:gmatch("()(<<<<+%l+>>>>+)()") do
    table.insert(template.parts, text:sub(from, start - 1))
    table.insert(template.parts, mark)
    table.insert(template[mark], #template.parts)
    from = after
  end
  table.insert(template.parts, text:sub(from))
  return template
end

function init(arguments)
  for line in io.lines(arguments[1]) do
    table.insert(templates, cut(wrk.format("POST", "/v1/events", {}, line)))
  end
  version = tonumber(arguments[2])
end

local function fill(template, mark, value)
  for _, index in ipairs(template[mark]) do
    template.parts[index] = value
  end
end

function request()
  version = version + 1
  local template = templates[version % #templates + 1]
  fill(template, VERSION, string.format("%.0f", version))
  fill(template, HEARD, os.date("!%Y-%m-%dT%H:%M:%SZ", 1767225600 + version % 1e7))
  -- A Node's instance type changes in every tenth round, and not all Nodes' in the same one.
  fill(template, ERA, string.format("%011d", math.floor((version / #templates + version % #templates) / 10) % 1e9))
  return table.concat(template.parts)
end
