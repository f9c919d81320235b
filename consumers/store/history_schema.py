"""The tables of `history.sqlite`, and the way from each version to the next."""

import string

VERSION_1 = """
CREATE TABLE events (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, episode TEXT, silenced INTEGER, body TEXT);
CREATE INDEX events_by_episode ON events (episode);
CREATE TABLE episodes (
    episode TEXT PRIMARY KEY, mmsi INTEGER, name TEXT, kind TEXT, severity INTEGER, raised REAL, cleared REAL,
    verdict TEXT, comment TEXT, verdict_time REAL, data TEXT);
CREATE INDEX episodes_by_vessel ON episodes (mmsi);
CREATE INDEX episodes_by_time ON episodes (raised);
CREATE TABLE tracks (episode TEXT PRIMARY KEY, body TEXT);
CREATE TABLE silences (id INTEGER PRIMARY KEY AUTOINCREMENT, mmsi INTEGER, kind TEXT, until REAL);
CREATE TABLE cursors (name TEXT PRIMARY KEY, position INTEGER)
"""
# The two indexes end with all that a search tests, so that it reads only the rows that it gives.
# What was silenced of an open episode is put in each outbox, to be sent when the silence ends.
# The one verdict that version 1 kept of an episode begins its log.
TO_VERSION_2 = """
CREATE INDEX episodes_in_order ON episodes (
    cleared IS NULL, severity, raised, episode, mmsi, name, kind, cleared, verdict);
CREATE INDEX episodes_in_queue ON episodes (
    verdict IS NULL, cleared IS NULL, severity, raised, episode, mmsi, name, kind, cleared, verdict);
CREATE TABLE outbox (
    output TEXT, sequence INTEGER, episode TEXT, state TEXT, critical INTEGER DEFAULT 0, due REAL DEFAULT 0,
    attempts INTEGER DEFAULT 0, reason TEXT, PRIMARY KEY (output, sequence));
CREATE INDEX outbox_in_order ON outbox (output, state, critical DESC, sequence);
CREATE INDEX outbox_by_episode ON outbox (output, episode);
INSERT INTO outbox (output, sequence, episode, state)
    SELECT cursors.name, sequence, episode, 'silenced' FROM cursors, events JOIN episodes USING (episode)
    WHERE cursors.name NOT LIKE 'kafka %' AND sequence <= position AND silenced AND cleared IS NULL;

ALTER TABLE episodes ADD found TEXT;
ALTER TABLE episodes ADD findings INTEGER DEFAULT 1;
ALTER TABLE episodes ADD operator TEXT;
UPDATE episodes SET found = (
    SELECT json_extract(body, '$.time') FROM events WHERE events.episode = episodes.episode
    ORDER BY json_extract(body, '$.type') LIKE '%cleared', sequence DESC LIMIT 1);
CREATE TABLE others (mmsi INTEGER, episode TEXT, PRIMARY KEY (episode, mmsi)) WITHOUT ROWID;
CREATE INDEX others_by_vessel ON others (mmsi);
INSERT INTO others SELECT json_extract(data, '$.other_mmsi') AS other, episode FROM episodes WHERE other;

CREATE TABLE verdicts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, episode TEXT, time REAL, operator TEXT, action TEXT, comment TEXT,
    alert TEXT, track TEXT);
CREATE INDEX verdicts_by_episode ON verdicts (episode);
CREATE INDEX verdicts_by_time ON verdicts (time);
INSERT INTO verdicts (episode, time, action, comment, alert, track)
    SELECT episode, verdict_time, coalesce(verdict, 'reopened'), comment, data, body
    FROM episodes LEFT JOIN tracks USING (episode) WHERE verdict_time ORDER BY verdict_time;
ALTER TABLE silences ADD operator TEXT;
CREATE TABLE hearings (feed TEXT, first REAL, last REAL)
"""
_SQUASH_NAMES = ";".join(
    f"UPDATE episodes SET name = replace(name, char({ord(mark)}), '') WHERE instr(name, char({ord(mark)}))"
    for mark in f" {string.punctuation}"
)
# Every kind that an episode has had. One that `binds` keeps it from being silenced, until that kind is silenced too:
# at 1 while it stands, and at 2 for good, since it has named the episode when that was critical.
# A verdict stands if the event that it had `seen` is no older than the one that last `reopened` its episode.
# A silence's `key` is the same on every console, and so is that of one that has been ended early.
# It hides a critical alert only of the kinds in its `criticals`.
# An episode's `name` is what a search looks in. The feed of no name stands for Wakeline itself.
TO_VERSION_3 = f"""
CREATE TABLE kinds (episode TEXT, kind TEXT, binds INTEGER, PRIMARY KEY (episode, kind)) WITHOUT ROWID;
CREATE INDEX kinds_by_name ON kinds (kind);
INSERT INTO kinds SELECT episode, value, 2 * (severity = 2 AND value IN ('aground', 'sudden-stop', 'anchor-dragging'))
    FROM episodes, json_each(data, '$.related');
INSERT OR IGNORE INTO kinds SELECT episode, kind, 0 FROM episodes;

ALTER TABLE episodes ADD reopened INTEGER DEFAULT 0;
ALTER TABLE verdicts ADD seen TEXT;
ALTER TABLE verdicts ADD shared INTEGER DEFAULT 0;
UPDATE episodes SET reopened = (SELECT max(sequence) FROM events WHERE events.episode = episodes.episode)
    WHERE episode IN (SELECT episode FROM verdicts);
UPDATE verdicts SET seen = (SELECT events.id FROM episodes e JOIN events ON sequence = reopened
    WHERE e.episode = verdicts.episode AND verdict IS NOT NULL);
CREATE INDEX verdicts_unshared ON verdicts (time) WHERE NOT shared;
ALTER TABLE silences ADD key TEXT;
ALTER TABLE silences ADD shared INTEGER DEFAULT 0;
UPDATE silences SET key = lower(hex(randomblob(8)));
CREATE UNIQUE INDEX silences_by_key ON silences (key);
CREATE INDEX silences_by_end ON silences (until);
ALTER TABLE silences ADD criticals TEXT;
UPDATE silences SET criticals = coalesce(kind, (
    SELECT group_concat(DISTINCT kind) FROM episodes e WHERE e.mmsi = silences.mmsi AND severity = 2));
ALTER TABLE verdicts ADD key TEXT;
ALTER TABLE hearings ADD cause TEXT;
CREATE TABLE routines (routine TEXT, episode TEXT, PRIMARY KEY (routine, episode)) WITHOUT ROWID;
CREATE INDEX routines_by_episode ON routines (episode);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY, time REAL, operator TEXT, what TEXT, action TEXT, subject TEXT, shared INTEGER);
CREATE INDEX changes_by_time ON changes (time);
CREATE INDEX changes_unshared ON changes (time) WHERE NOT shared;
{_SQUASH_NAMES};
UPDATE episodes SET name = name || ' ' || lower(coalesce(json_extract(data, '$.vessel.call_sign'), ''))
    || ' ' || coalesce(json_extract(data, '$.vessel.imo'), '')
"""
RESCUED = {
    **dict.fromkeys(("cursors", "silences", "outbox", "changes"), "1"),
    "verdicts": "json_valid(alert) AND json_valid(coalesce(track, 0))",
    "episodes": "json_valid(data)",
    "events": "json_valid(body)",
    **dict.fromkeys(("kinds", "others", "hearings", "routines"), "1"),
    "tracks": "json_valid(body)",
}
# Without their cursors, a cluster's topics and shared verdicts are read again, which fills the gaps.
AFTER_RESCUE = (
    "DELETE FROM cursors WHERE name LIKE 'kafka %' OR name = 'shared acts'",
    "DELETE FROM outbox WHERE sequence NOT IN (SELECT sequence FROM events)",
    """DELETE FROM events WHERE episode NOT IN (SELECT episode FROM episodes)
        AND sequence NOT IN (SELECT sequence FROM outbox)
        AND sequence <= coalesce((SELECT min(position) FROM cursors), sequence)""",
    "DELETE FROM sqlite_sequence WHERE name = 'events'",
    """INSERT INTO sqlite_sequence SELECT 'events', max(place) FROM (
        SELECT :highest AS place UNION SELECT position FROM cursors UNION SELECT max(sequence) FROM events)""",
)
