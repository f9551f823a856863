-- name: merge_postings
WITH merged AS (
    DELETE FROM resolver.postings
    WHERE (word, in_name) IN (SELECT word, in_name FROM resolver.postings GROUP BY word, in_name HAVING count(*) > 1)
    RETURNING *
)
INSERT INTO resolver.postings
SELECT word, in_name, array_agg(DISTINCT station_key)
FROM merged, unnest(station_keys) AS station_key GROUP BY word, in_name;
