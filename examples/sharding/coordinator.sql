-- Run this on PostgreSQL, and then call attach_shard for each shard.
CREATE EXTENSION IF NOT EXISTS vector;
CREATE EXTENSION IF NOT EXISTS postgres_fdw;

-- postgres_fdw lets the shards sort and compare text, and trusts them to do so as PostgreSQL would.
DO $$
BEGIN
    IF NOT ('Z' < 'a' AND 'z' < 'é') THEN
        RAISE 'this database must sort text by code point, as pgflat does'
            USING HINT = 'Create it with LOCALE ''C.UTF-8'' TEMPLATE template0.';
    END IF;
END
$$;

CREATE TABLE items (
    id        bigint NOT NULL,
    category  integer,
    title     text,
    embedding vector(384)
) PARTITION BY HASH (id);

-- Makes a pgflat server hold part `shard` of `shards`, counted from 0.
CREATE PROCEDURE attach_shard(shard integer, shards integer, host text, port integer, dbname text, username text, password text)
LANGUAGE plpgsql AS $$
DECLARE
    server text := 'shard_' || shard;
BEGIN
    EXECUTE format($sql$
        CREATE SERVER %I FOREIGN DATA WRAPPER postgres_fdw OPTIONS (
            host %L, port %L, dbname %L,
            extensions 'vector',  -- or a search would fetch every row
            async_capable 'true', -- lets an Append ask all shards at once
            fetch_size '32',      -- a search sends this many vectors from each shard, whatever its LIMIT
            batch_size '1000',
            parallel_commit 'true', parallel_abort 'true', connect_timeout '5')
        $sql$, server, host, port, dbname);
    EXECUTE format('CREATE USER MAPPING FOR CURRENT_USER SERVER %I OPTIONS (user %L, password %L)', server, username, password);
    EXECUTE format($sql$
        CREATE FOREIGN TABLE %I PARTITION OF items FOR VALUES WITH (MODULUS %s, REMAINDER %s)
        SERVER %I OPTIONS (schema_name 'public', table_name 'items')
        $sql$, 'items_' || shard, shards, shard, server);
END
$$;

-- The k rows that are nearest by cosine, in order, from all shards at once.
--
-- A plain ORDER BY on items gets a Merge Append, which waits for each shard in turn. Only an Append is
-- asynchronous. So each shard is asked for its own top k, and OFFSET 0 keeps the planner from merging.
CREATE FUNCTION nearest(query vector, k bigint, in_category integer DEFAULT NULL) RETURNS SETOF items
LANGUAGE plpgsql STABLE AS $$
DECLARE
    branches text := (
        SELECT string_agg(format(
            '(SELECT *, embedding <=> $1 AS distance FROM %s WHERE $3 IS NULL OR category = $3 ORDER BY distance LIMIT $2)',
            inhrelid::regclass), ' UNION ALL ')
        FROM pg_inherits WHERE inhparent = 'items'::regclass);
BEGIN
    RETURN QUERY EXECUTE format('SELECT id, category, title, embedding FROM (%s OFFSET 0) found ORDER BY distance LIMIT $2', branches)
        USING query, k, in_category;
END
$$;
