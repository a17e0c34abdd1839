-- Held-out scores leave the messages, and go with the model of the last training. After
-- `train --restore` that is the previous model, hence the later of the two times.
CREATE TABLE held_out (
    model_at REAL NOT NULL,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    score REAL NOT NULL,
    doubted INTEGER NOT NULL,
    PRIMARY KEY (message, model_at)
) WITHOUT ROWID;
INSERT INTO held_out
    SELECT model_at, id, held_out, doubted FROM messages, (
        SELECT max(json_extract(value, '$')) AS model_at FROM notes
        WHERE key IN ('model_at', 'previous_model_at')
    ) WHERE held_out IS NOT NULL AND model_at IS NOT NULL;
ALTER TABLE messages DROP COLUMN held_out;
ALTER TABLE messages DROP COLUMN doubted;

-- A reason is a code, where it was a sentence.
UPDATE messages SET reason = CASE reason
    WHEN 'you marked this message as good' THEN 'protected'
    WHEN 'the sender is on your allow list' THEN 'allowed'
    WHEN 'the sender is on your block list' THEN 'blocked'
    WHEN 'it comes from someone you trust' THEN 'trusted'
    WHEN 'it is nearly the same as a message you junked' THEN 'near_duplicate'
    ELSE CASE verdict
        WHEN 'spam' THEN 'high_score' WHEN 'unsure' THEN 'middling_score' ELSE 'low_score'
    END
END WHERE reason IS NOT NULL;

-- Sender history. Names, routes and fates are filled in from the extracts when they are first needed.
ALTER TABLE messages ADD COLUMN sender_name TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD COLUMN sender_group TEXT;
ALTER TABLE messages ADD COLUMN route ROUTE TEXT NOT NULL DEFAULT '{}';
ALTER TABLE messages ADD COLUMN marked_junk INTEGER NOT NULL DEFAULT 0;
ALTER TABLE messages ADD COLUMN mass_move TEXT;
ALTER TABLE messages ADD COLUMN before_move BEFORE_MOVE TEXT;
ALTER TABLE messages ADD COLUMN fate TEXT;
ALTER TABLE messages ADD COLUMN indexed_fate TEXT;
ALTER TABLE messages ADD COLUMN returned_at REAL;
ALTER TABLE messages ADD COLUMN namesake TEXT;
-- Format 1 took some mass moves for the user's word. One poll found each, so they share a time.
UPDATE messages SET mass_move = 'unchecked' WHERE in_bulk OR (correction, corrected_at) IN (
    SELECT correction, corrected_at FROM messages WHERE correction IN ('junked', 'rescued')
    GROUP BY 1, 2 HAVING count(*) > 50
);
ALTER TABLE messages DROP COLUMN in_bulk;
DROP INDEX messages_corrected_by_sender;
CREATE INDEX messages_by_sender_fate ON messages (sender, fate, received_at) WHERE fate IS NOT NULL;
CREATE INDEX messages_by_group_fate ON messages (sender_group, fate, received_at)
    WHERE fate IS NOT NULL AND sender_group IS NOT NULL;
CREATE INDEX messages_by_fate ON messages (fate, received_at) WHERE fate IS NOT NULL;
CREATE INDEX messages_to_index ON messages (fate) WHERE indexed_fate IS NOT fate;
CREATE INDEX messages_unchecked ON messages (id) WHERE mass_move = 'unchecked';
CREATE INDEX messages_returned ON messages (returned_at) WHERE returned_at IS NOT NULL;
CREATE INDEX messages_returned_by_sender ON messages (sender, returned_at)
    WHERE returned_at IS NOT NULL;
-- Search keys for the bodies of junked and kept mail. messages.indexed_fate is the fate under which
-- a message stands here.
CREATE TABLE likeness (
    key INTEGER NOT NULL,
    is_junked INTEGER NOT NULL,
    message INTEGER NOT NULL REFERENCES extracts ON DELETE CASCADE,
    PRIMARY KEY (is_junked, key, message)
) WITHOUT ROWID;
CREATE INDEX likeness_by_message ON likeness (message);
ALTER TABLE copies ADD COLUMN marked_junk INTEGER NOT NULL DEFAULT 0;
ALTER TABLE copies ADD COLUMN perhaps_moved INTEGER NOT NULL DEFAULT 0;

-- Sent is read again, to fill in the domains and to strike the addressees of automatic replies.
ALTER TABLE correspondents ADD COLUMN domain TEXT;
CREATE INDEX correspondents_by_domain ON correspondents (domain, written_at);
DELETE FROM folders WHERE role = 'sent';

-- Without a record of its last training an account retrains at once, and the old model filters
-- until the new one is ready.
DELETE FROM notes WHERE key = 'training_inputs';

-- The names that the code uses.
ALTER TABLE notes RENAME TO metadata;
ALTER TABLE folders RENAME COLUMN looked_at TO polled_at;
ALTER TABLE copies RENAME COLUMN look TO poll;
DROP INDEX messages_by_stamp;
CREATE INDEX messages_by_date_and_size ON messages (received_at, size);
