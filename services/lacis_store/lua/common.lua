-- Put before every script. Redis runs a script whole or not at all, and writes it to disk before it answers.
--
-- Keys, all under "lacis:". A piece is a part of a job that one task does; an entry is "JOB/PIECE".
--   job:JOB                hash   the record: request, state, progress, error
--   result:JOB             string the result, as its proto message
--   pending:JOB            hash   piece -> deaths so far; a commit counts only if it removes its piece from here
--   outputs:JOB            list   the outputs of finished units, in the order of their rounds
--   input:OWNER:HASH       hash   data, and the number of jobs that use it
--   jobs:OWNER             zset   jobs by age
--   answers:OWNER          hash   VERSION/DIGEST -> a job that has that whole result
--   batch:BATCH            hash   client, rank, failed; with members:BATCH (set) and finished:BATCH (zset)
--   clients:VERSION        zset   clients with work ready, by the time of their last turn
--   lanes:VERSION:CLIENT   zset   that client's batches and single jobs with work ready, by age
--   ready:VERSION:LANE     zset   entries, by the age of their jobs
--   holders:VERSION        zset   worker processes, by the end of their leases; held:HOLDER is a set of entries
--   deadlines, expiries    zset   jobs by time
--   depth, unfinished      hash   ready pieces by version; jobs that have not ended, by owner
--   tasks:VERSION          list   the Celery queue
--   format, counters, versions, sequence, reconciled

local call = redis.call

local function key(name, first, second)
  if second then return 'lacis:' .. name .. ':' .. first .. ':' .. second end
  return first and 'lacis:' .. name .. ':' .. first or 'lacis:' .. name
end

local taken = 0
local function argument()
  taken = taken + 1
  return ARGV[taken]
end

local clock = call('TIME')
local now = clock[1] .. string.format('%03d', clock[2] / 1000) -- milliseconds, as text: numbers are slow to pass

-- Redis refuses a script at its memory limit only until its first write, and accepted work must go on.
local function proceed_when_full()
  call('DEL', key('nothing'))
end

local function next_number()
  return call('INCR', key('sequence'))
end

local counts = {} -- written by `reply`
local function count(name, amount)
  counts[name] = (counts[name] or 0) + amount
end

local function add_to(hash, field, amount)
  if call('HINCRBY', key(hash), field, amount) == 0 then call('HDEL', key(hash), field) end
end

local JOB_FIELDS = { 'owner', 'state', 'version', 'client', 'lane', 'rank', 'number', 'batch', 'input', 'digest', 'created', 'keep' }

local function load(id)
  local values, job = call('HMGET', key('job', id), unpack(JOB_FIELDS)), { id = id }
  for i, field in ipairs(JOB_FIELDS) do job[field] = values[i] end
  return job.state and job
end

local function load_for(owner, id)
  local job = load(id)
  return job and job.owner == owner and job
end

local changed = {}
local function announce(id)
  changed[id] = true
end

-- Ends every script: tells the API which jobs and batches to look at again.
local function reply(value)
  for name, amount in pairs(counts) do call('HINCRBY', key('counters'), name, amount) end
  local ids = {}
  for id in pairs(changed) do ids[#ids + 1] = id end
  if #ids > 0 then call('PUBLISH', key('changes'), table.concat(ids, ' ')) end
  return value
end
