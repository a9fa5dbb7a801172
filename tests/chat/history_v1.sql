-- A history as version 1 of the format stores it. Every later release must open this, unchanged.
PRAGMA application_id = 1416782696;
PRAGMA user_version = 1;
CREATE TABLE messages (
  seq  INTEGER PRIMARY KEY AUTOINCREMENT,
  room TEXT    NOT NULL,
  time INTEGER NOT NULL,
  nick TEXT    NOT NULL,
  text TEXT    NOT NULL
);
CREATE INDEX messages_by_room ON messages (room, seq);
INSERT INTO messages VALUES (1, 'lobby', 1700000000000, 'ann', 'good morning');
INSERT INTO messages VALUES (2, 'ops', 1700000001000, 'Bob', 'it''s "deployed"');
INSERT INTO messages VALUES (3, 'lobby', 1700000002000, 'guest-7', 'grüß dich 👋');
