\set question 'stolen IT7'
\set embedding '[0, 0, 0.8, 0.7]'

WITH by_meaning AS (
    SELECT id, row_number() OVER (ORDER BY distance, id) AS rank
    FROM (
        SELECT id, embedding <=> :'embedding' AS distance
        FROM passages
        ORDER BY distance
        LIMIT 3
    ) AS nearest
), by_words AS (
    SELECT id, row_number() OVER (ORDER BY ts_rank_cd(words, query) DESC, id) AS rank
    FROM passages, websearch_to_tsquery('english', :'question') AS query
    WHERE words @@ query
    ORDER BY rank
    LIMIT 3
)
SELECT by_meaning.rank AS by_meaning,
       by_words.rank AS by_words,
       round(coalesce(1.0 / (60 + by_meaning.rank), 0) + coalesce(1.0 / (60 + by_words.rank), 0), 5) AS score,
       body
FROM by_meaning
FULL JOIN by_words USING (id)
JOIN passages USING (id)
ORDER BY score DESC, id;
