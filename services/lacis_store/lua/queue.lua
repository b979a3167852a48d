-- The fair queue: clients take turns, and so do the oldest lanes of one client.

local function split(entry)
  return string.match(entry, '^(.-)/(.*)$')
end

local function offer(job, piece)
  if call('ZADD', key('ready', job.version, job.lane), job.number, job.id .. '/' .. piece) == 0 then return end
  add_to('depth', job.version, 1)
  if call('ZADD', key('lanes', job.version, job.client), job.rank, job.lane) == 1 then
    call('ZADD', key('clients', job.version), 'NX', next_number(), job.client)
  end
end

local function withdraw(job, piece)
  local ready, lanes = key('ready', job.version, job.lane), key('lanes', job.version, job.client)
  if call('ZREM', ready, job.id .. '/' .. piece) == 0 then return end
  add_to('depth', job.version, -1)
  if call('EXISTS', ready) == 0 then
    call('ZREM', lanes, job.lane)
    if call('EXISTS', lanes) == 0 then call('ZREM', key('clients', job.version), job.client) end
  end
end

local function add_piece(job, piece)
  call('HSET', key('pending', job.id), piece, 0)
  offer(job, piece)
end

local function drop_pieces(job)
  for _, piece in ipairs(call('HKEYS', key('pending', job.id))) do withdraw(job, piece) end
  call('DEL', key('pending', job.id))
end

-- Each run of a job has its own number, so that a late commit from an earlier one matches no piece.
local function begin_run(job, run)
  call('HSET', key('job', job.id), 'run', run)
  add_piece(job, run .. ':0')
end

-- Return the entries that a process holds and that still need doing, as {job, piece}, and let go of all.
local function take_back(holder)
  local open = {}
  for _, entry in ipairs(call('SMEMBERS', key('held', holder))) do
    local id, piece = split(entry)
    if call('HEXISTS', key('pending', id), piece) == 1 then open[#open + 1] = { load(id), piece } end
  end
  call('DEL', key('held', holder))
  return open
end

local function release(holder)
  for _, held in ipairs(take_back(holder)) do offer(held[1], held[2]) end
end

local function live_processes(version)
  return call('ZCOUNT', key('holders', version), now, '+inf')
end

-- How many Celery messages are missing for every free process to find the work that is ready.
local function messages_wanted(version)
  local depth = tonumber(call('HGET', key('depth'), version) or 0)
  return math.min(depth, math.max(1, live_processes(version))) - call('LLEN', key('tasks', version))
end
