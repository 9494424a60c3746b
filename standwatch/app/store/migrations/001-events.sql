-- Each combination that has incidents, so that a filter compares one number instead of three names.
CREATE TABLE sorts (
    number INTEGER PRIMARY KEY,
    camera TEXT NOT NULL,
    kind TEXT NOT NULL,
    level TEXT NOT NULL,
    incidents INTEGER NOT NULL DEFAULT 0,
    UNIQUE (camera, kind, level)
);

CREATE TABLE incidents (
    number INTEGER PRIMARY KEY AUTOINCREMENT,  -- never used twice, as retention tells age by it
    id TEXT NOT NULL UNIQUE,
    sort INTEGER NOT NULL,
    level TEXT NOT NULL,
    time REAL NOT NULL,
    served INTEGER NOT NULL,          -- by `serve`, which answers for it until it is cleared
    open INTEGER NOT NULL DEFAULT 1,  -- `cleared IS NULL`, small enough for an index
    aged INTEGER NOT NULL DEFAULT 0,  -- past its time, and kept only to train on
    acknowledged_at REAL,
    acknowledged_by TEXT,
    verdict TEXT,
    raised TEXT NOT NULL,             -- the event's line
    cleared TEXT,
    -- Retention leaves these alone.
    pending INTEGER AS (open OR served AND level = 'S3' AND acknowledged_at IS NULL)
);
-- These two hold all that a filter asks, so that no search reads the long rows.
CREATE INDEX incidents_in_order
    ON incidents (number, sort, time, open, verdict, acknowledged_at);
CREATE INDEX incidents_by_level
    ON incidents (level, time, sort, open, verdict, acknowledged_at);
CREATE INDEX incidents_pending ON incidents (number) WHERE pending;
CREATE INDEX incidents_marked ON incidents (number) WHERE verdict IS NOT NULL;
CREATE INDEX incidents_ageing
    ON incidents (number) WHERE NOT pending AND (verdict IS NULL OR NOT aged);

CREATE TRIGGER incident_added AFTER INSERT ON incidents BEGIN
    UPDATE sorts SET incidents = incidents + 1 WHERE number = new.sort;
END;
CREATE TRIGGER incident_deleted AFTER DELETE ON incidents BEGIN
    UPDATE sorts SET incidents = incidents - 1 WHERE number = old.sort;
    DELETE FROM sorts WHERE number = old.sort AND incidents = 0;
END;

-- The order in which events happened, which no clock can be trusted to give.
CREATE TABLE events (
    number INTEGER PRIMARY KEY,
    incident INTEGER NOT NULL REFERENCES incidents ON DELETE CASCADE,
    state TEXT NOT NULL,
    UNIQUE (incident, state)
);

CREATE TABLE journal (number INTEGER PRIMARY KEY, time REAL NOT NULL, text TEXT NOT NULL);

CREATE TABLE memos (name TEXT PRIMARY KEY, value TEXT NOT NULL);
