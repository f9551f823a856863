-- name: predecessor
-- What a revision superseded. One that is held or was turned down is compared with what its approval would replace,
-- and so is a superseded one if $2.
SELECT other.revision_id FROM ops.revisions AS r
JOIN ops.revisions AS other ON other.dataset = r.dataset AND CASE
    WHEN r.state = 'current' OR r.state = 'superseded' AND NOT $2 THEN other.revision_id = r.supersedes
    ELSE other.state = 'current'
END
WHERE r.revision_id = $1;

-- name: pair
-- No row unless they are of one dataset, and the rows of both are stored.
SELECT newer.dataset, newer.kind, older.state = 'current' AS against_current,
       greatest((older.rows ->> 'accepted')::integer, (newer.rows ->> 'accepted')::integer) AS largest
FROM ops.revisions AS older JOIN ops.revisions AS newer USING (dataset)
WHERE older.revision_id = $1 AND newer.revision_id = $2 AND ARRAY[$1, $2] <@ ARRAY(TABLE ops.stored_revisions);

-- name: first_differences
-- The first $3 of each kind of difference, with how many there are of it.
WITH differences AS MATERIALIZED (SELECT * FROM ops.revision_diff($1, $2) WITH ORDINALITY)
SELECT about, change, subject, before, after, total
FROM (SELECT about, change, count(*) AS total FROM differences GROUP BY about, change) AS kind,
LATERAL (
    SELECT subject, before, after, ordinality FROM differences
    WHERE (about, change) = (kind.about, kind.change) LIMIT $3
) AS first
ORDER BY about, change, ordinality;
