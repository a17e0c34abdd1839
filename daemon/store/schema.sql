-- The present format. The columns are explained in daemon/records/.
CREATE TABLE metadata (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE folders (
    name TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    uidvalidity INTEGER NOT NULL,
    uidnext INTEGER NOT NULL,
    messages INTEGER NOT NULL,
    modseq INTEGER,
    polled_at REAL NOT NULL,
    gap_at REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint BLOB NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    received_at REAL NOT NULL,
    first_seen REAL NOT NULL,
    sender TEXT NOT NULL,
    subject TEXT NOT NULL,
    message_id TEXT NOT NULL,
    postmarks TEXT NOT NULL,
    origin TEXT NOT NULL,
    place TEXT,
    read INTEGER NOT NULL,
    marked_read INTEGER NOT NULL,
    flagged INTEGER NOT NULL,
    checked_at REAL,
    deleted_at REAL,
    trashed INTEGER NOT NULL,
    correction TEXT,
    corrected_at REAL,
    stage TEXT NOT NULL,
    judged_at REAL,
    score REAL,
    threshold REAL,
    verdict TEXT,
    reason TEXT,
    dry_run INTEGER NOT NULL,
    moved_at REAL,
    sender_name TEXT NOT NULL DEFAULT '',
    sender_group TEXT,
    route ROUTE TEXT NOT NULL DEFAULT '{}',
    marked_junk INTEGER NOT NULL DEFAULT 0,
    mass_move TEXT,
    before_move BEFORE_MOVE TEXT,
    fate TEXT,
    indexed_fate TEXT,
    returned_at REAL,
    namesake TEXT
);
CREATE INDEX messages_by_date_and_size ON messages (received_at, size);
CREATE INDEX messages_by_message_id ON messages (message_id);
CREATE INDEX messages_by_sender ON messages (sender);
CREATE INDEX messages_waiting ON messages (stage) WHERE stage != 'done';
CREATE INDEX messages_judged ON messages (judged_at) WHERE judged_at IS NOT NULL;
CREATE INDEX messages_moved ON messages (moved_at) WHERE moved_at IS NOT NULL;
CREATE INDEX messages_corrected ON messages (corrected_at) WHERE corrected_at IS NOT NULL;
CREATE INDEX messages_by_sender_fate ON messages (sender, fate, received_at) WHERE fate IS NOT NULL;
CREATE INDEX messages_by_group_fate ON messages (sender_group, fate, received_at)
    WHERE fate IS NOT NULL AND sender_group IS NOT NULL;
CREATE INDEX messages_by_fate ON messages (fate, received_at) WHERE fate IS NOT NULL;
CREATE INDEX messages_to_index ON messages (fate) WHERE indexed_fate IS NOT fate;
CREATE INDEX messages_unchecked ON messages (id) WHERE mass_move = 'unchecked';
CREATE INDEX messages_returned ON messages (returned_at) WHERE returned_at IS NOT NULL;
CREATE INDEX messages_returned_by_sender ON messages (sender, returned_at)
    WHERE returned_at IS NOT NULL;

CREATE TABLE extracts (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    packed BLOB NOT NULL
);

-- Search keys for the bodies of junked and kept mail. messages.indexed_fate is the fate under which
-- a message stands here.
CREATE TABLE likeness (
    key INTEGER NOT NULL,
    is_junked INTEGER NOT NULL,
    message INTEGER NOT NULL REFERENCES extracts ON DELETE CASCADE,
    PRIMARY KEY (is_junked, key, message)
) WITHOUT ROWID;
CREATE INDEX likeness_by_message ON likeness (message);

CREATE TABLE held_out (
    model_at REAL NOT NULL,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    score REAL NOT NULL,
    doubted INTEGER NOT NULL,
    PRIMARY KEY (message, model_at)
) WITHOUT ROWID;

CREATE TABLE copies (
    folder TEXT NOT NULL REFERENCES folders ON DELETE CASCADE,
    uid INTEGER NOT NULL,
    role TEXT NOT NULL,
    received_at REAL NOT NULL,
    size INTEGER NOT NULL,
    seen INTEGER NOT NULL,
    flagged INTEGER NOT NULL,
    deleted INTEGER NOT NULL,
    poll INTEGER NOT NULL,
    found_at REAL NOT NULL,
    absent_at REAL NOT NULL,
    arrived INTEGER NOT NULL,
    fresh INTEGER NOT NULL,
    message INTEGER REFERENCES messages,
    attempts INTEGER NOT NULL,
    retry_at REAL NOT NULL,
    marked_junk INTEGER NOT NULL DEFAULT 0,
    perhaps_moved INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (folder, uid)
) WITHOUT ROWID;
CREATE INDEX copies_by_message ON copies (message, folder, uid);

CREATE TABLE moves (
    id INTEGER PRIMARY KEY,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    kind TEXT NOT NULL,
    source TEXT NOT NULL,
    uidvalidity INTEGER NOT NULL,
    uid INTEGER NOT NULL,
    target TEXT NOT NULL,
    at REAL NOT NULL,
    step TEXT NOT NULL
);
CREATE INDEX moves_by_message ON moves (message);
CREATE INDEX moves_open ON moves (id) WHERE step NOT IN ('done', 'abandoned');

-- From Sent: whom the user wrote to, and under which Message-IDs.
CREATE TABLE correspondents (
    address TEXT PRIMARY KEY,
    written_at REAL NOT NULL,
    domain TEXT
) WITHOUT ROWID;
CREATE INDEX correspondents_by_domain ON correspondents (domain, written_at);
CREATE TABLE sent_ids (message_id TEXT PRIMARY KEY, written_at REAL NOT NULL) WITHOUT ROWID;

CREATE TABLE own_mail (digest BLOB PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE incidents (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    began_at REAL NOT NULL,
    ended_at REAL
);
CREATE INDEX incidents_lasting ON incidents (kind) WHERE ended_at IS NULL;
