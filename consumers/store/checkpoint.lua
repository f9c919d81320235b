-- KEYS: the partition's facts, its tracks.
-- ARGV: owner, previous offset, new offset, senders, stamp, the number of ended tracks, their keys,
-- then key and state pairs.
local owner, offset, stamp = unpack(redis.call('HMGET', KEYS[1], 'owner', 'offset', 'stamp'))
if not owner then return 'lost' end
if owner ~= ARGV[1] then return 'taken' end
if offset == ARGV[3] and (stamp or '0') == ARGV[5] then return 'stored' end
if offset ~= ARGV[2] then return 'lost' end
local states = 7 + tonumber(ARGV[6])
for at = 7, states - 1 do redis.call('HDEL', KEYS[2], ARGV[at]) end
for at = states, #ARGV, 2 do redis.call('HSET', KEYS[2], ARGV[at], ARGV[at + 1]) end
redis.call('HSET', KEYS[1], 'senders', ARGV[4], 'stamp', ARGV[5], 'offset', ARGV[3])
return 'stored'
