CREATE TABLE incidents (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    camera TEXT NOT NULL,
    kind TEXT NOT NULL,
    level TEXT NOT NULL,
    time REAL NOT NULL,
    served INTEGER NOT NULL,  -- by `serve`, which answers for it until it is cleared
    raised TEXT NOT NULL,     -- the event's line
    cleared TEXT,
    acknowledged_at REAL,
    acknowledged_by TEXT,
    verdict TEXT
);
CREATE INDEX incidents_by_time ON incidents (time);

-- The order in which events happened, which no clock can be trusted to give.
CREATE TABLE events (
    number INTEGER PRIMARY KEY,
    incident INTEGER NOT NULL REFERENCES incidents ON DELETE CASCADE,
    state TEXT NOT NULL,
    UNIQUE (incident, state)
);

CREATE TABLE journal (number INTEGER PRIMARY KEY, time REAL NOT NULL, text TEXT NOT NULL);

CREATE TABLE memos (name TEXT PRIMARY KEY, value TEXT NOT NULL);
