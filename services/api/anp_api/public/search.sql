-- name: postings
-- The word, those that begin with it if $2, and if it may be mistyped, its edits ($3) and the words that are like it.
-- `[` follows every letter and digit.
SELECT word, in_name, station_keys FROM ops.postings
WHERE word = ANY(ARRAY(
    SELECT word FROM ops.postings WHERE word BETWEEN $1::text AND CASE WHEN $2 THEN $1 || '[' ELSE $1 END
    UNION
    SELECT word FROM ops.postings WHERE word = ANY($3::text[])
    UNION
    SELECT word FROM ops.postings
    WHERE $3 <> '{}' AND length($1) > 5 AND word BETWEEN left($1, 2) AND left($1, 2) || '['
      AND abs(length(word) - length($1)) < 3 AND similarity(word, $1) >= 0.35
));

-- name: in_place
SELECT ARRAY(
    SELECT station_key FROM ops.station_places WHERE uf = $1 AND ($2::integer IS NULL OR ibge_code = $2)
);

-- name: stations
-- In the order given.
SELECT card.*, given.station_key, row_to_json(card)::text AS json
FROM unnest($2::bigint[]) AS given (station_key), ops.station_card($1, given.station_key) AS card
WHERE ($3::text IS NULL OR card.uf = $3) AND ($4::integer IS NULL OR card.ibge_code = $4);
