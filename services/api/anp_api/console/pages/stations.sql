-- name: station
SELECT s.*, coalesce((SELECT facts FROM ops.curated WHERE station_key = s.station_key), '{}') AS corrections
FROM directory.stations AS s WHERE station_id = $1;

-- name: evidence
SELECT * FROM directory.station_evidence WHERE station_id = $1 ORDER BY seen_on DESC, source;

-- name: edits
SELECT * FROM ops.station_edits WHERE station_id = $1 ORDER BY decided_at DESC;

-- name: interim_search
SELECT * FROM directory.stations WHERE strpos(concat(cnpj, legal_name), $1) > 0 LIMIT $2;

-- name: interim_prices
SELECT * FROM official.observations WHERE station_key = $1;
