-- Mends what a crash left, and applies deadlines and expiries. Every process calls it; it runs twice a second.
-- Returns, for each version with work ready: the version, the messages missing, and its live processes.

local INTERVAL, OUTAGE, GRACE, TRIES = 500, 3000, 4000, 3
local killer_status = argument()

local function waiting(resend)
  local rows = {}
  for _, version in ipairs(call('HKEYS', key('depth'))) do
    rows[#rows + 1] = { version, resend and messages_wanted(version) or 0, call('ZCARD', key('holders', version)) }
  end
  return rows
end

local silence = now - (call('GET', key('reconciled')) or 0)
if silence >= 0 and silence < INTERVAL then return waiting(false) end
proceed_when_full()
call('SET', key('reconciled'), now)

local function bury(holder)
  for _, held in ipairs(take_back(holder)) do
    local job, piece = held[1], held[2]
    count('retries', 1)
    if call('HINCRBY', key('pending', job.id), piece, 1) < TRIES then
      offer(job, piece)
    else
      finish(job, 'failed', killer_status)
    end
  end
end

for _, version in ipairs(call('SMEMBERS', key('versions'))) do
  local holders = key('holders', version)
  if silence > OUTAGE then -- nobody could renew a lease, which is no sign of death
    for _, holder in ipairs(call('ZRANGE', holders, 0, -1)) do call('ZADD', holders, 'GT', now + GRACE, holder) end
  end
  for _, holder in ipairs(call('ZRANGEBYSCORE', holders, '-inf', now)) do
    bury(holder)
    call('ZREM', holders, holder)
  end
  if call('EXISTS', holders) == 0 then call('SREM', key('versions'), version) end
end

for _, id in ipairs(call('ZRANGEBYSCORE', key('deadlines'), '-inf', now, 'LIMIT', 0, 1000)) do
  local job = load(id)
  call('ZREM', key('deadlines'), id)
  drop_pieces(job)
  add_piece(job, call('HGET', key('job', id), 'run') .. ':last')
end

for _, id in ipairs(call('ZRANGEBYSCORE', key('expiries'), '-inf', now, 'LIMIT', 0, 1000)) do delete(load(id)) end

return reply(waiting(true))
