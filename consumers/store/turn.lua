-- KEYS: what has become of one alert at one output.
-- ARGV: how this console's claims begin, another value that may be replaced, the new value or none, its seconds to live.
-- Gives the value that stands in the way, or an empty one.
local value = redis.call('GET', KEYS[1])
if value and value ~= ARGV[2] and value:sub(1, #ARGV[1]) ~= ARGV[1] then return value end
if ARGV[3] == '' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], ARGV[3], 'EX', ARGV[4]) end
return ''
