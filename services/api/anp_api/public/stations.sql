-- A list sorts cheap keys first, and then builds stations from them only until its page is full.
-- A lateral join keeps the order of its left side, and OFFSET 0 keeps the planner to that shape.

-- name: published_key
SELECT station_key FROM directory.stations WHERE station_id = $1;

-- name: station
SELECT card.*, simp_code, authorisation, authorised_on, branded_on, lpg_class, listed, source, seen_on, curated
FROM directory.stations AS s, ops.station_card($1, s.station_key) AS card
WHERE s.station_id = $2;

-- name: everywhere
SELECT card.*
FROM (SELECT station_key FROM ops.station_keys WHERE station_key > $2 ORDER BY station_key OFFSET 0) AS next,
     ops.station_card($1, next.station_key) AS card
LIMIT $3;

-- name: in_place
SELECT card.*
FROM (
    SELECT DISTINCT station_key FROM (
        SELECT station_key FROM ops.station_places WHERE $4::integer IS NULL AND uf = $3
        UNION ALL
        SELECT station_key FROM ops.station_places WHERE ibge_code = $4
        OFFSET 0
    ) AS placed
    WHERE station_key > $2 ORDER BY station_key
) AS next, ops.station_card($1, next.station_key) AS card
WHERE card.uf = $3 AND ($4 IS NULL OR card.ibge_code = $4)
LIMIT $5;

-- name: by_keys
SELECT card.* FROM unnest($2::bigint[]) AS next (station_key), ops.station_card($1, next.station_key) AS card
LIMIT $3;

-- name: nearest
-- With a fuel ($6), only the stations that have a recent price of it.
SELECT card.*, next.distance_m, recent.price
FROM ops.recent($1, $6, $7) AS wanted, (
    SELECT * FROM ops.stations_near($2, $3, $4, $5)
    WHERE (distance_m, station_key) > ($8, $9) ORDER BY distance_m, station_key OFFSET 0
) AS next
CROSS JOIN LATERAL (
    SELECT NULL::json AS price WHERE $6::text IS NULL
    UNION ALL
    SELECT price FROM ops.latest_prices_at($1, next.station_key, wanted.since)
    WHERE $6 IS NOT NULL AND fuel_no = wanted.fuel_no
) AS recent, ops.station_card($1, next.station_key) AS card
LIMIT $10;

-- name: cheapest_near
SELECT card.*, next.distance_m, next.price
FROM (
    SELECT near.*, recent.price
    FROM ops.recent($1, $6, $7) AS wanted, ops.stations_near($2, $3, $4, $5) AS near,
         ops.latest_prices_at($1, near.station_key, wanted.since) AS recent
    WHERE recent.fuel_no = wanted.fuel_no AND (price_milli, distance_m, station_key) > ($10, $8, $9)
    ORDER BY price_milli, distance_m, station_key LIMIT $11
) AS next, ops.station_card($1, next.station_key) AS card;

-- name: at_station
SELECT * FROM directory.at_station($1, $2, $3) WHERE EXISTS (SELECT FROM directory.stations WHERE station_id = $1);

-- name: municipalities
SELECT ibge_code, uf, name FROM directory.municipalities
WHERE ibge_code > $1 AND ($2::text IS NULL OR uf = $2) ORDER BY ibge_code LIMIT $3;
