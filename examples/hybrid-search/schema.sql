CREATE EXTENSION vector;

-- An embedding here says how much a passage is about [time off, money, equipment, security].
CREATE TABLE passages (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    body text NOT NULL,
    embedding vector(4) NOT NULL,
    words tsvector GENERATED ALWAYS AS (to_tsvector('english', body)) STORED
);

INSERT INTO passages (body, embedding) VALUES
    ('Tell security at once if a computer goes missing', '[0, 0, 0.8, 0.7]'),
    ('Report a stolen laptop on form IT7',               '[0, 0.1, 0.7, 0.8]'),
    ('Every disk must be encrypted',                     '[0, 0, 0.4, 0.9]'),
    ('Finance refunds stolen goods once it has an IT7',  '[0, 0.9, 0.1, 0.1]'),
    ('Order a monitor from the help desk',               '[0, 0.3, 0.9, 0]'),
    ('Book holidays two weeks ahead',                    '[1, 0, 0, 0]');
