-- How a job ends, is described and is deleted. A job that has ended never changes.

local LATENCY_BUCKETS = { 10, 100, 1000, 10000, 100000, 1000000 }

local function has_ended(job)
  return job.state ~= 'queued' and job.state ~= 'running'
end

-- `outcome` is the result of a job that succeeded, and otherwise a google.rpc.Status.
local function finish(job, state, outcome, reusable)
  drop_pieces(job)
  call('UNLINK', key('outputs', job.id))
  call('ZREM', key('deadlines'), job.id)
  job.state = state
  call('HSET', key('job', job.id), 'state', state, 'ended', now)
  if state == 'succeeded' then
    call('SET', key('result', job.id), outcome)
    if reusable then call('HSET', key('answers', job.owner), job.version .. '/' .. job.digest, job.id) end
  else
    call('HSET', key('job', job.id), 'error', outcome)
  end
  if job.keep ~= '0' then call('ZADD', key('expiries'), now + job.keep, job.id) end
  if job.batch ~= '' then
    call('ZADD', key('finished', job.batch), next_number(), job.id)
    if state ~= 'succeeded' then call('HINCRBY', key('batch', job.batch), 'failed', 1) end
    announce(job.batch)
  end
  add_to('unfinished', job.owner, -1)
  announce(job.id)

  local latency, bucket = now - job.created, 'inf'
  for i = #LATENCY_BUCKETS, 1, -1 do
    if latency <= LATENCY_BUCKETS[i] then bucket = LATENCY_BUCKETS[i] end
  end
  count('jobs:' .. state, 1)
  count('latency:' .. bucket, 1)
  count('latency_sum', latency)
end

local function delete(job)
  if not has_ended(job) then finish(job, 'cancelled', '') end
  call('UNLINK', key('job', job.id), key('result', job.id))
  call('ZREM', key('jobs', job.owner), job.id)
  call('ZREM', key('expiries'), job.id)
  local answers, answer = key('answers', job.owner), job.version .. '/' .. job.digest
  if call('HGET', answers, answer) == job.id then call('HDEL', answers, answer) end
  local input = key('input', job.owner, job.input)
  if job.input ~= '' and call('HINCRBY', input, 'jobs', -1) == 0 then call('UNLINK', input) end
  if job.batch ~= '' then
    call('ZREM', key('finished', job.batch), job.id)
    call('SREM', key('members', job.batch), job.id)
    if job.state ~= 'succeeded' then call('HINCRBY', key('batch', job.batch), 'failed', -1) end
    if call('EXISTS', key('members', job.batch)) == 0 then call('DEL', key('batch', job.batch)) end
    announce(job.batch)
  end
  announce(job.id)
end

-- In the order of the fields of `JobRecord`. A result larger than `inline` bytes is left out.
local function describe(id, inline)
  local row = call('HMGET', key('job', id), 'kind', 'state', 'version', 'stage', 'fraction', 'created', 'ended',
    'input', 'batch_name', 'index', 'error')
  local size = call('STRLEN', key('result', id))
  row[12] = id
  row[13] = size
  row[14] = size <= inline and call('GET', key('result', id))
  row[15] = not row[7] and live_processes(row[3]) == 0
  return row
end

local function describe_batch(batch)
  local failed = call('HGET', key('batch', batch), 'failed')
  local jobs, finished = call('SCARD', key('members', batch)), call('ZCARD', key('finished', batch))
  return failed and { jobs, finished, tonumber(failed), finished < jobs and call('EXISTS', key('versions')) == 0 }
end
