-- Messages that a destination has yet to take. Each is whole, so retention may remove its incident.
CREATE TABLE outbox (
    number INTEGER PRIMARY KEY,
    destination TEXT NOT NULL,
    id TEXT NOT NULL,
    message TEXT NOT NULL,
    UNIQUE (destination, id)
);
