-- name: station
SELECT s.*, coalesce((SELECT facts FROM ops.curated WHERE station_key = s.station_key), '{}') AS corrections
FROM directory.stations AS s WHERE station_id = $1;

-- name: evidence
SELECT * FROM directory.station_evidence WHERE station_id = $1 ORDER BY seen_on DESC, source;

-- name: edits
SELECT * FROM ops.station_edits WHERE station_id = $1 ORDER BY decided_at DESC;

-- name: set_for_the_page
SELECT set_config(name, value, true) FROM unnest($1::text[], $2::text[]) AS settings (name, value);
