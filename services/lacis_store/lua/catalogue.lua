-- What the API asks for. Every operation is limited to one owner's jobs.

local operations, name, owner = {}, argument(), argument()

local SUBMISSION = { 'id', 'kind', 'index', 'fingerprint', 'digest', 'request', 'input', 'data', 'deadline', 'keep', 'reuse', 'error' }

local function record(job, submission, batch_name)
  call('HSET', key('job', job.id), 'owner', owner, 'state', job.state, 'version', job.version,
    'client', job.client, 'lane', job.lane, 'rank', job.rank, 'number', job.number, 'batch', job.batch,
    'input', job.input, 'digest', job.digest, 'created', now, 'keep', job.keep, 'batch_name', batch_name,
    'index', submission.index, 'kind', submission.kind, 'fingerprint', submission.fingerprint, 'request', submission.request)
  call('ZADD', key('jobs', owner), job.number, job.id)
  if job.batch ~= '' then call('SADD', key('members', job.batch), job.id) end
  local input = key('input', owner, job.input)
  if job.input ~= '' and call('HINCRBY', input, 'jobs', 1) == 1 then call('HSET', input, 'data', submission.data) end
end

local function start(job, submission)
  local earlier = submission.reuse == '1' and call('HGET', key('answers', owner), job.version .. '/' .. job.digest)
  if submission.error ~= '' then
    finish(job, 'failed', submission.error)
  elseif earlier then
    finish(job, 'succeeded', call('GET', key('result', earlier)), true)
  else
    begin_run(job, job.number)
    if submission.deadline ~= '0' then call('ZADD', key('deadlines'), now + submission.deadline, job.id) end
  end
end

local function total(hash)
  local sum = 0
  for _, value in ipairs(call('HVALS', key(hash))) do sum = sum + value end
  return sum
end

-- Records all of the jobs or none. One that is already recorded is left as it is, even when there is no room.
function operations.submit()
  local version, client, batch, batch_name = argument(), argument(), argument(), argument()
  local room, quota, fresh = tonumber(argument()), tonumber(argument()), {}
  while taken < #ARGV do
    local submission = {}
    for _, field in ipairs(SUBMISSION) do submission[field] = argument() end
    local known = call('HGET', key('job', submission.id), 'fingerprint')
    if known and known ~= submission.fingerprint then return { 'conflict', tonumber(submission.index) } end
    local named = submission.input ~= '' and submission.data == ''
    if named and not known and call('EXISTS', key('input', owner, submission.input)) == 0 then return { 'missing', 0 } end
    if not known then fresh[#fresh + 1] = submission end
  end
  if #fresh == 0 then return { 'ok', 0 } end
  if total('unfinished') + #fresh > room then return { 'full', 0 } end
  if (call('HGET', key('unfinished'), owner) or 0) + #fresh > quota then return { 'quota', 0 } end

  add_to('unfinished', owner, #fresh)
  local rank
  if batch ~= '' then
    if call('EXISTS', key('batch', batch)) == 0 then
      call('HSET', key('batch', batch), 'client', client, 'rank', next_number(), 'failed', 0)
    end
    client, rank = unpack(call('HMGET', key('batch', batch), 'client', 'rank'))
  end
  for _, submission in ipairs(fresh) do
    local number = next_number()
    local job = {
      id = submission.id, owner = owner, state = 'queued', version = version, client = client, batch = batch,
      lane = rank and batch or submission.id, rank = rank or number, number = number, created = now,
      input = submission.input, digest = submission.digest, keep = submission.keep,
    }
    record(job, submission, batch_name)
    start(job, submission)
  end
  return { 'ok', messages_wanted(version) }
end

function operations.get()
  local id = argument()
  return load_for(owner, id) and describe(id, tonumber(argument()))
end

function operations.list()
  local page = call('ZREVRANGEBYSCORE', key('jobs', owner), '(' .. argument(), '-inf', 'WITHSCORES', 'LIMIT', 0, argument())
  local rows = {}
  for i = 1, #page, 2 do rows[#rows + 1] = { tonumber(page[i + 1]), describe(page[i], -1) } end
  return rows
end

function operations.input()
  return call('HGET', key('input', owner, argument()), 'data')
end

function operations.result()
  local id = argument()
  return load_for(owner, id) and call('GETRANGE', key('result', id), argument(), argument())
end

function operations.cancel()
  proceed_when_full()
  local job = load_for(owner, argument())
  if job and not has_ended(job) then finish(job, 'cancelled', argument()) end
  return job and 1
end

function operations.delete()
  proceed_when_full()
  local job = load_for(owner, argument())
  if job then delete(job) end
  return job and 1
end

-- A batch's key is a hash of its owner and its name, so these need no other check.

function operations.batch()
  return describe_batch(argument())
end

function operations.finished()
  local batch, cursor, inline, budget = argument(), argument(), tonumber(argument()), tonumber(argument())
  local counts, rows = describe_batch(batch), {}
  local page = call('ZRANGEBYSCORE', key('finished', batch), '(' .. cursor, '+inf', 'WITHSCORES', 'LIMIT', 0, 256)
  for i = 1, #page, 2 do
    if budget <= 0 then break end
    local row = describe(page[i], inline)
    rows[#rows + 1], cursor, budget = row, page[i + 1], budget - #(row[14] or row[11] or '')
  end
  return counts and { counts, tonumber(cursor), rows }
end

-- A part at a time, so that a large batch does not hold up Redis.
function operations.delete_part()
  proceed_when_full()
  local ids = call('SRANDMEMBER', key('members', argument()), 500)
  for _, id in ipairs(ids) do delete(load(id)) end
  return #ids
end

return reply(operations[name]())
