-- KEYS: the partition's facts, its tracks.
-- ARGV: the new owner, the id of the topic.
if redis.call('HGET', KEYS[1], 'topic') ~= ARGV[2] then
  -- Offsets into another topic of the same name mean nothing.
  redis.call('HSET', KEYS[1], 'offset', 0, 'senders', '{}', 'stamp', 0, 'topic', ARGV[2])
end
redis.call('HSET', KEYS[1], 'owner', ARGV[1])
return {redis.call('HMGET', KEYS[1], 'offset', 'senders', 'stamp'), redis.call('HVALS', KEYS[2])}
