-- name: page
SELECT * FROM ops.revision_diff($1, $2, wanted => $3::integer + $4::integer) OFFSET $4;

-- name: after
SELECT * FROM ops.revision_diff($1, $2, $3, $4::text::jsonb, $5);
