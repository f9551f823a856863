-- name: history
-- Newest first. It goes back sixteen weeks at a time, and so stops as soon as the page is full.
SELECT o.*
FROM (
    SELECT greatest(min(first_day), $3) AS first_day, least(max(last_day), $4, $6) AS last_day,
           array_agg(fuel_no) AS fuels
    FROM ops.spans JOIN official.fuels USING (fuel_no) WHERE station_key = $2 AND fuel = ANY($5) HAVING count(*) > 0
) AS span
CROSS JOIN LATERAL generate_series(0, span.last_day - span.first_day, 112) AS back
CROSS JOIN LATERAL (SELECT greatest(span.last_day - back - 111, span.first_day), span.last_day - back) AS part (opens, ends)
CROSS JOIN LATERAL (
    SELECT found.*
    FROM (
        SELECT DISTINCT revision_no FROM ops.owners_at($1)
        WHERE day BETWEEN part.opens AND part.ends AND fuel_no = ANY(span.fuels)
    ) AS r
    CROSS JOIN LATERAL (
        SELECT cnpj, station_id, fuel, unit, price_milli, raw_price, collected_on, brand, uf, ibge_code, revision_id
        FROM ops.observations AS o
        WHERE revision_no = r.revision_no AND station_key = $2 AND collected_on BETWEEN part.opens AND part.ends
          AND revision_no = (SELECT revision_no FROM ops.owners_at($1) WHERE (fuel_no, day) = (o.fuel_no, o.collected_on))
        OFFSET 0
    ) AS found
    WHERE fuel = ANY($5) AND (collected_on < $6 OR fuel > $7)
    ORDER BY collected_on DESC, fuel
) AS o
LIMIT $8;

-- name: prices
-- A revision at a time, the latest period first, and in the order of its index. $2 names a revision to read whole.
-- A small place would have every revision scanned, so its stations are looked up instead. But a price keeps the place
-- of its own row, where the directory may never have seen the station. The revision's count for the place shows that.
WITH place AS MATERIALIZED (
    SELECT ARRAY(SELECT place_no FROM ops.places WHERE uf = $6 AND ($7::integer IS NULL OR ibge_code = $7)) AS numbers
), residents AS MATERIALIZED (
    SELECT CASE WHEN count(*) < 3000 THEN array_agg(DISTINCT station_key ORDER BY station_key) END AS keys
    FROM (SELECT station_key FROM ops.versions WHERE place_no = ANY((TABLE place)::integer[]) LIMIT 3000) AS few
)
SELECT o.*
FROM (
    SELECT revision_no, revision_id, CASE WHEN revision_id = $8 THEN $9::bigint ELSE 0 END AS first_key
    FROM ops.revisions_to_read($1, $2)
    WHERE kind IN ('weekly-stations', 'price-history') AND last_day >= $3 AND first_day <= $4
      AND ($8::uuid IS NULL OR (last_day, revision_no) <= (
          SELECT last_day, revision_no FROM official.revisions WHERE revision_id = $8
      ))
    ORDER BY last_day DESC, revision_no DESC OFFSET 0
) AS r
CROSS JOIN LATERAL (
    SELECT CASE WHEN (TABLE residents) IS NOT NULL AND stated.rows = (
        SELECT count(*) FROM ops.observations
        WHERE revision_no = r.revision_no AND station_key = ANY((TABLE residents)::bigint[])
          AND place_no = ANY((TABLE place)::integer[])
    ) THEN (TABLE residents) END AS keys
    FROM (
        SELECT sum(rows) AS rows FROM ops.revision_places
        WHERE $6::text IS NOT NULL AND revision_id = r.revision_id
          AND (place_no IN (SELECT unnest(numbers) FROM place)) IS TRUE
    ) AS stated
    WHERE ($6 IS NULL OR stated.rows > 0) AND ($2 IS NOT NULL OR EXISTS (
        SELECT FROM ops.owners_at($1) JOIN official.fuels USING (fuel_no)
        WHERE revision_no = r.revision_no AND day BETWEEN $3 AND $4 AND fuel = ANY($5) OFFSET 0
    ))
    OFFSET 0
) AS narrowed
CROSS JOIN LATERAL unnest(coalesce(narrowed.keys, '{0}'), coalesce(narrowed.keys, '{9223372036854775807}')) AS keys (low, high)
CROSS JOIN LATERAL (
    SELECT cnpj, station_id, fuel, unit, price_milli, raw_price, collected_on, brand, uf, ibge_code, revision_id
    FROM ops.observations AS o
    WHERE revision_no = r.revision_no AND station_key BETWEEN greatest(keys.low, r.first_key) AND keys.high
      AND collected_on BETWEEN $3 AND $4
      AND fuel_no = ANY(ARRAY(SELECT fuel_no FROM official.fuels WHERE fuel = ANY($5)))
      AND ($6 IS NULL OR place_no IN (SELECT unnest(numbers) FROM place))
      AND ($2 IS NOT NULL OR revision_no = (
          SELECT revision_no FROM ops.owners_at($1) WHERE (fuel_no, day) = (o.fuel_no, o.collected_on)
      ))
      AND (station_key > r.first_key OR (collected_on, fuel) > ($10, $11))
    ORDER BY station_key, collected_on, fuel LIMIT $12
) AS o
LIMIT $12;

-- name: cheapest
-- Each station's latest price among the recent days, the lowest first.
SELECT card.*, (
    SELECT row_to_json(shown) FROM (
        SELECT fuel, unit, price_milli, raw_price, collected_on, brand, revision_id FROM ops.observations
        WHERE (revision_no, station_key, fuel_no, collected_on)
            = (next.revision_no, next.station_key, next.fuel_no, next.collected_on)
    ) AS shown
) AS price
FROM (
    SELECT * FROM (
        SELECT DISTINCT ON (station_key) o.*
        FROM (
            SELECT revision_no, w.fuel_no, array_agg(day) AS days
            FROM ops.recent($1, $2, $3) AS wanted, ops.owners_at($1) AS w
            WHERE w.fuel_no = wanted.fuel_no AND day >= wanted.since GROUP BY revision_no, w.fuel_no
        ) AS r
        CROSS JOIN LATERAL (
            SELECT revision_no, station_key, fuel_no, collected_on, price_milli FROM ops.observations
            WHERE (revision_no, fuel_no) = (r.revision_no, r.fuel_no) AND collected_on = ANY(r.days)
              AND ($4::text IS NULL OR place_no IN (
                  SELECT place_no FROM ops.places WHERE uf = $4 AND ($5::integer IS NULL OR ibge_code = $5)
              ))
            OFFSET 0
        ) AS o
        ORDER BY station_key, collected_on DESC
    ) AS latest
    WHERE (price_milli, station_key) > ($6, $7) ORDER BY price_milli, station_key LIMIT $8
) AS next, ops.station_card($1, next.station_key) AS card;

-- name: summaries
-- The latest week first. $2 names a revision to read in place of the current ones.
SELECT s.*
FROM (
    SELECT revision_no, first_day FROM ops.revisions_to_read($1, $2)
    WHERE kind = 'weekly-summary' AND last_day >= $3 AND first_day <= least($4::date, $9::date)
    ORDER BY first_day DESC OFFSET 0
) AS r
CROSS JOIN LATERAL (
    SELECT scope, place, region, uf, ibge_code, week, week_end, fuel, unit, stations, mean_milli, min_milli,
           max_milli, deviation, variation, revision_id
    FROM ops.summaries
    WHERE revision_no = r.revision_no AND scope = ANY($8) AND fuel = ANY($5)
      AND ($6::text IS NULL OR uf = $6) AND ($7::integer IS NULL OR ibge_code = $7)
      AND (r.first_day < $9 OR (scope, coalesce(uf, ''), place, fuel) > ($10, $11, $12, $13))
    ORDER BY scope, coalesce(uf, ''), place, fuel LIMIT $14
) AS s
LIMIT $14;
