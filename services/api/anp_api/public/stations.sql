-- A list sorts cheap keys first, and then builds stations from them only until its page is full.
-- A lateral join keeps the order of its left side, and OFFSET 0 keeps the planner to that shape.

-- name: published_key
SELECT station_key FROM directory.stations WHERE station_id = $1;

-- name: station
SELECT detail.* FROM ops.station_keys AS s, ops.station_detail($1, s.station_key) AS detail WHERE s.station_id = $2;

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

-- name: nearest
-- Goes outward a ring at a time. With a fuel ($6), only the stations that have a recent price of it.
SELECT card.*, next.distance_m, next.price
FROM (
    SELECT found.*, recent.price
    FROM (SELECT * FROM ops.recent($1, $6, $7) OFFSET 0) AS wanted,
         unnest('{-1,2000,6000,18000}'::float8[], '{2000,6000,18000,Infinity}'::float8[]) AS ring (inside, outside)
    CROSS JOIN LATERAL (
        SELECT * FROM (SELECT * FROM ops.stations_around($2, $3, least(ring.outside, $4), $5) OFFSET 0) AS around
        WHERE ring.inside < $4 AND ring.outside >= $8
          AND distance_m > ring.inside AND distance_m <= least(ring.outside, $4) AND (distance_m, station_key) > ($8, $9)
        ORDER BY distance_m, station_key
    ) AS found
    CROSS JOIN LATERAL (
        SELECT NULL::json AS price WHERE $6::text IS NULL
        UNION ALL
        SELECT price FROM ops.latest_prices_at($1, found.station_key, wanted.since)
        WHERE $6 IS NOT NULL AND fuel_no = wanted.fuel_no
        OFFSET 0
    ) AS recent
    LIMIT $10
) AS next, ops.station_card($1, next.station_key) AS card;

-- name: cheapest_near
SELECT card.*, next.distance_m,
       (SELECT price FROM ops.latest_prices_at($1, next.station_key, next.since) WHERE fuel_no = next.fuel_no)
FROM (
    SELECT * FROM (
        SELECT around.*, wanted.*, recent.price_milli
        FROM (SELECT * FROM ops.recent($1, $6, $7) OFFSET 0) AS wanted, ops.stations_around($2, $3, $4, $5) AS around
        CROSS JOIN LATERAL (
            SELECT price_milli FROM ops.latest_prices_at($1, around.station_key, wanted.since)
            WHERE fuel_no = wanted.fuel_no OFFSET 0
        ) AS recent
        OFFSET 0
    ) AS priced
    WHERE distance_m <= $4 AND (price_milli, distance_m, station_key) > ($10, $8, $9)
    ORDER BY price_milli, distance_m, station_key LIMIT $11
) AS next, ops.station_card($1, next.station_key) AS card;

-- name: at_station
SELECT * FROM directory.at_station($1, $2, $3) WHERE EXISTS (SELECT FROM directory.stations WHERE station_id = $1);

-- name: municipalities
SELECT ibge_code, uf, name FROM directory.municipalities
WHERE ibge_code > $1 AND ($2::text IS NULL OR uf = $2) ORDER BY ibge_code LIMIT $3;
