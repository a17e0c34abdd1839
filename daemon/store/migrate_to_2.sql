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

-- Without a record of its last training an account retrains at once, and the old model filters
-- until the new one is ready.
DELETE FROM notes WHERE key = 'training_inputs';
