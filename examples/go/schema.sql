CREATE EXTENSION vector;

CREATE TABLE passages (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team text NOT NULL,
    body text NOT NULL,
    embedding vector(4) NOT NULL
);

CREATE INDEX ON passages USING hnsw (embedding vector_cosine_ops);
