-- name: outcomes
SELECT *, outcome <> 'running' OR revision_no IS NOT NULL AS arrived,
       (SELECT jsonb_build_object('code', 'dead-letter', 'message',
                   format('The %s gave up (%s). Mend the cause, then `anp dlq replay %s`.', service, last_error, letter_id))
        FROM ops.dead_letters WHERE outcome = 'stuck' AND state = 'dead' AND import_id = ANY(import_ids) LIMIT 1) AS stuck_on,
       (SELECT jsonb_build_object('rows', c.rows, 'agree', agree) FROM ops.summary_checks AS c
        WHERE outcome <> 'running' AND pair = (SELECT ops.summary_pair(revision_no))) AS summary_check,
       ARRAY(SELECT jsonb_build_object('service', service, 'letter_id', letter_id)
             FROM ops.dead_letters AS l JOIN ops.imports AS first ON first.import_id = ANY(l.import_ids)
             WHERE behind AND first.revision_no = i.revision_no) AS behind
FROM ops.imports AS i WHERE import_id = ANY($1);

-- name: is_lost
SELECT EXISTS (SELECT FROM ops.replicas WHERE service = 'fetcher' AND healthy AND queue_depth = 0)
   AND NOT EXISTS (SELECT FROM ops.steps WHERE message_id = $1)
   AND NOT EXISTS (SELECT FROM ops.outbox WHERE topic = 'files.submit')
   AND NOT EXISTS (SELECT FROM ops.dead_letters WHERE message_id = $1);

-- name: first_of_the_held
-- For each group of imports that are held against one earlier file, the earliest, and how many only follow it.
SELECT dataset, later FROM (
    SELECT dataset, first_day, row_number() OVER in_order AS position,
           count(*) FILTER (WHERE NOT stage_only AND ARRAY(SELECT jsonb_array_elements(doubts) ->> 'code') <@ $2::text[])
               OVER (in_order ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) AS later
    FROM ops.held WHERE compared_with IN (SELECT compared_with FROM ops.imports WHERE import_id = ANY($1))
    WINDOW in_order AS (PARTITION BY compared_with ORDER BY first_day, last_day)
) AS held
WHERE position = 1 AND later > 0 ORDER BY first_day;

-- name: find_import
-- A dataset stands for its import that waits for a person, or else for the last one that changed anything.
SELECT import_id FROM ops.imports WHERE starts_with(import_id::text, lower($1))
UNION ALL (
    SELECT import_id FROM ops.imports WHERE dataset = $1 AND outcome IN ('held', 'published', 'rejected')
    ORDER BY import_id IN (SELECT import_id FROM ops.held) DESC, started_at DESC LIMIT 1
)
LIMIT 2;

-- name: find_revision
SELECT revision_id FROM ops.revisions
WHERE starts_with(revision_id::text, lower($1)) OR (dataset = $1 AND state = 'current') LIMIT 2;

-- name: station_by_id
SELECT station_id FROM directory.stations WHERE station_id = $1;

-- name: station_by_cnpj
SELECT station_id FROM directory.stations WHERE cnpj = $1;

-- name: cnpj_of
SELECT cnpj FROM directory.stations WHERE station_id = $1;

-- name: replaced_while_held
-- The held import of a dataset, if it took the place of another that nobody decided on.
SELECT held.import_id, held.name FROM ops.held
WHERE dataset = $1 AND EXISTS (SELECT FROM ops.imports WHERE status = 'outdated' AND later_import_id = held.import_id);

-- name: find_letter
SELECT letter_id FROM ops.dead_letters WHERE starts_with(letter_id::text, lower($1)) LIMIT 2;
