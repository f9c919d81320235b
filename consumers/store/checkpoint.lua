-- KEYS: the partition's facts, its tracks.
-- ARGV: owner, previous offset, new offset, senders, the number of ended tracks, their keys, then key and state pairs.
local owner, offset = unpack(redis.call('HMGET', KEYS[1], 'owner', 'offset'))
if not owner then return 'lost' end
if owner ~= ARGV[1] then return 'taken' end
if offset == ARGV[3] then return 'stored' end
if offset ~= ARGV[2] then return 'lost' end
local states = 6 + tonumber(ARGV[5])
for at = 6, states - 1 do redis.call('HDEL', KEYS[2], ARGV[at]) end
for at = states, #ARGV, 2 do redis.call('HSET', KEYS[2], ARGV[at], ARGV[at + 1]) end
redis.call('HSET', KEYS[1], 'senders', ARGV[4], 'offset', ARGV[3])
return 'stored'
