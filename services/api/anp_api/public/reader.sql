-- name: as_json
-- The stamp has the change's time too, since a restored database can give its number to another change.
SELECT coalesce(newest.change_no, 0),
       concat_ws('-', coalesce(newest.change_no, 0), to_hex((date_part('epoch', newest.changed_at) * 1e6)::bigint)),
       ARRAY(SELECT row_to_json(found)::text FROM (
{query}
       ) AS found)
FROM (SELECT) AS always
LEFT JOIN (SELECT change_no, changed_at FROM official.changes ORDER BY change_no DESC LIMIT 1) AS newest ON true;

-- name: nothing
SELECT WHERE false;
