-- Run this on each pgflat server that is to be a shard.
CREATE EXTENSION IF NOT EXISTS vector;

CREATE TABLE items (
    id        bigint PRIMARY KEY,
    category  integer,
    title     text,
    embedding vector(384)
);

-- postgres_fdw does not move a row whose key changes. Left on its old shard, the row could no longer
-- be found by its key.
CREATE FUNCTION refuse_new_id() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE feature_not_supported USING MESSAGE = 'the id of a row in a shard cannot change',
        HINT = 'Delete the row and insert it again.';
END
$$;

CREATE TRIGGER keep_id AFTER UPDATE OF id ON items
FOR EACH ROW WHEN (old.id <> new.id) EXECUTE FUNCTION refuse_new_id();
