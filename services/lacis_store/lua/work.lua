-- What one worker process asks for.

local operations, name, version, holder = {}, argument(), argument(), argument()

local LEASE = 6000
local LANES_AT_ONCE = 8 -- of one client: more would start every job of a long queue and finish none
local PACK_JOBS, PACK_BYTES = 100, 4194304

local function renew_lease()
  if call('ZADD', key('holders', version), now + LEASE, holder) == 1 then call('SADD', key('versions'), version) end
end

local function next_lane()
  local client = call('ZRANGE', key('clients', version), 0, 0)[1]
  if not client then return end
  local turn = next_number()
  call('ZADD', key('clients', version), turn, client)
  local oldest = call('ZRANGE', key('lanes', version, client), 0, LANES_AT_ONCE - 1)
  return oldest[tonumber(string.sub(redis.sha1hex(turn), 1, 6), 16) % #oldest + 1]
end

-- Takes one piece, or a pack of jobs that have not begun. A piece whose process died goes alone.
function operations.claim()
  release(holder) -- what a claim whose answer was lost had taken
  renew_lease()
  local lane, processes, claimed, budget = next_lane(), live_processes(version), {}, PACK_BYTES
  if not lane then return { processes, claimed } end
  local ready = key('ready', version, lane)
  local share = math.min(PACK_JOBS, math.ceil(call('ZCARD', ready) / processes))
  for _, entry in ipairs(call('ZRANGE', ready, 0, share - 1)) do
    local id, piece = split(entry)
    local job = load(id)
    local input = key('input', job.owner, job.input)
    local size = call('HSTRLEN', input, 'data')
    local packs = string.match(piece, '^%d+:0$') and size <= budget and call('HGET', key('pending', id), piece) == '0'
    if #claimed > 0 and not packs then break end
    withdraw(job, piece)
    call('SADD', key('held', holder), entry)
    if job.state == 'queued' then
      call('HSET', key('job', id), 'state', 'running')
      announce(id)
    end
    claimed[#claimed + 1] = { id, piece, packs and call('HMGET', key('job', id), 'kind', 'request') or false, input }
    budget = budget - size
    if not packs then break end
  end
  return { processes, claimed, tonumber(call('HGET', key('depth'), version) or 0) }
end

function operations.request()
  local job = load(argument())
  return job and { call('HMGET', key('job', job.id), 'kind', 'request'), key('input', job.owner, job.input) }
end

function operations.outputs()
  local id, run, from, entries, budget = argument(), argument(), tonumber(argument()), {}, 4 * PACK_BYTES
  if call('HGET', key('job', id), 'run') ~= run then return entries end
  while budget > 0 do
    local entry = call('LINDEX', key('outputs', id), from + #entries)
    if not entry then break end
    entries[#entries + 1], budget = entry, budget - #entry
  end
  return entries
end

local function arguments()
  local list = {}
  for i = 1, tonumber(argument()) do list[i] = argument() end
  return list
end

-- Applies each report once, and gives back whatever else the process held. The commit that completes a round keeps
-- the piece that follows it, and returns it.
function operations.commit()
  local kept = false
  while taken < #ARGV do
    local id, piece, state, outcome, reusable = argument(), argument(), argument(), argument(), argument()
    local units, stage, fraction, gain, following = argument(), argument(), argument(), argument(), argument()
    local outputs, pieces = arguments(), arguments()
    if call('HDEL', key('pending', id), piece) == 1 then
      local job = load(id)
      withdraw(job, piece) -- it may have been offered again while this process was cut off
      count('units', units)
      if state ~= 'running' then
        finish(job, state, outcome, reusable == '1')
      else
        for _, entry in ipairs(outputs) do call('RPUSH', key('outputs', id), entry) end
        for _, new in ipairs(pieces) do add_piece(job, new) end
        if stage ~= '' then call('HSET', key('job', id), 'stage', stage, 'fraction', fraction) end
        call('HINCRBYFLOAT', key('job', id), 'fraction', gain)
        if call('EXISTS', key('pending', id)) == 0 then
          call('HSET', key('pending', id), following, 0)
          kept = { id, following }
        end
        announce(id)
      end
    end
  end
  release(holder)
  if kept then call('SADD', key('held', holder), kept[1] .. '/' .. kept[2]) end
  return { messages_wanted(version), kept }
end

-- Also says whether the piece at hand is still wanted.
function operations.beat()
  renew_lease()
  return call('HEXISTS', key('pending', argument()), argument())
end

function operations.ended()
  local ids = {}
  while taken < #ARGV do
    local id = argument()
    if call('EXISTS', key('pending', id)) == 0 then ids[#ids + 1] = id end
  end
  return ids
end

function operations.leave()
  release(holder)
  call('ZREM', key('holders', version), holder)
  return messages_wanted(version)
end

-- Starts again, under this version, some of the jobs of one that no worker runs any more.
function operations.adopt()
  local old = argument()
  for _ = 1, 2000 do
    local client = call('ZRANGE', key('clients', old), 0, 0)[1]
    if not client then break end
    local lane = call('ZRANGE', key('lanes', old, client), 0, 0)[1]
    local id, piece = split(call('ZRANGE', key('ready', old, lane), 0, 0)[1])
    local job, run = load(id), next_number()
    drop_pieces(job)
    call('UNLINK', key('outputs', id))
    job.version = version
    call('HSET', key('job', id), 'version', version, 'fraction', 0, 'run', run)
    add_piece(job, run .. (string.match(piece, ':last$') or ':0'))
  end
  call('DEL', key('tasks', old))
  return messages_wanted(version)
end

proceed_when_full()
return reply(operations[name]())
