-- name: station
SELECT * FROM directory.stations WHERE station_id = $1;

-- name: latest_prices
SELECT fuel, price_milli, unit, collected_on, brand, revision_id FROM official.latest_prices
WHERE station_key = $1 ORDER BY fuel_no;

-- name: evidence
SELECT * FROM directory.station_evidence WHERE station_id = $1 ORDER BY seen_on DESC, source;

-- name: edits
SELECT * FROM ops.station_edits WHERE station_id = $1 ORDER BY decided_at;

-- name: links
SELECT system, external_id, latitude, longitude, file, decided_by, reason, decided_at, ended_by, end_reason, ended_at
FROM ops.link_history WHERE station_key = $1 ORDER BY system, decided_at;

-- name: corrections
SELECT * FROM ops.corrections WHERE station_id = $1 AND field = ANY($2) ORDER BY field;

-- name: municipalities
SELECT ibge_code, uf, name FROM directory.municipalities WHERE $1::text[] IS NULL OR uf = ANY($1);

-- name: aliases
SELECT uf, name, ibge_code, decided_by, reason, decided_at FROM ops.current_aliases ORDER BY decided_at;

-- name: alias_history
SELECT * FROM ops.aliases ORDER BY decided_at;
