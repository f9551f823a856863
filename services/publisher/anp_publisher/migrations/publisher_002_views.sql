-- What readers and operators see of prices, revisions and imports
-- depends: publisher_001_revisions

-- migrate: apply
CREATE VIEW official.fuels AS SELECT fuel_no, fuel, unit FROM publisher.fuels;

CREATE VIEW ops.revisions AS
SELECT r.revision_id, r.dataset, r.kind, r.first_day, r.last_day,
       CASE WHEN r.state <> 'published' THEN r.state WHEN r.is_current THEN 'current' ELSE 'superseded' END AS state,
       r.supersedes, r.as_of, r.published_at, i.url AS source_url, r.sha256,
       r.content ->> 'parser_version' AS parser_version, r.content -> 'rows' AS rows,
       r.state = 'rolled-back' AS rolled_back, r.revision_no, r.series, r.import_id, r.content
FROM publisher.revisions AS r
LEFT JOIN publisher.imports AS i USING (import_id);

CREATE VIEW official.revisions AS
SELECT revision_id, dataset, kind, first_day, last_day, state, supersedes, as_of, published_at, source_url,
       sha256, parser_version, rows, rolled_back, revision_no
FROM ops.revisions WHERE published_at IS NOT NULL;

CREATE VIEW official.pointers AS
SELECT dataset, revision_no, since_change, until_change FROM publisher.pointers;

CREATE VIEW official.owners AS
SELECT fuel_no, day, revision_no, since_change, until_change FROM publisher.owners;

-- The joins are outer so that the planner drops those that a query does not use.
CREATE VIEW ops.observations AS
SELECT s.cnpj, s.station_id, f.fuel, f.unit, o.price_milli, o.raw_price, o.collected_on, o.brand, p.uf,
       p.ibge_code, r.revision_id, p.municipality, o.purchase_price,
       o.station_key, o.fuel_no, o.place_no, o.revision_no
FROM publisher.observations AS o
LEFT JOIN ops.station_keys AS s USING (station_key)
LEFT JOIN publisher.fuels AS f USING (fuel_no)
LEFT JOIN ops.places AS p USING (place_no)
LEFT JOIN publisher.revisions AS r USING (revision_no);

-- The prices of every revision that was ever published.
CREATE VIEW official.revision_prices AS
SELECT * FROM ops.observations
WHERE revision_no IN (SELECT revision_no FROM publisher.revisions WHERE published_at IS NOT NULL);

-- Current prices with all their columns.
CREATE VIEW official.observations AS
SELECT o.* FROM ops.observations AS o
JOIN publisher.owners AS w
  ON (w.revision_no, w.fuel_no, w.day) = (o.revision_no, o.fuel_no, o.collected_on) AND w.until_change IS NULL;

CREATE VIEW official.prices AS
SELECT cnpj, station_id, fuel, unit, price_milli, raw_price, collected_on, brand, uf, ibge_code, revision_id
FROM official.observations;

CREATE VIEW ops.spans AS SELECT station_key, fuel_no, first_day, last_day FROM publisher.spans;

-- Walks back from the last day that could have a price. OFFSET 0 keeps the planner to that walk.
CREATE VIEW official.latest_prices AS
SELECT s.cnpj, s.station_id, f.fuel, f.unit, o.price_milli, o.raw_price, o.collected_on, o.brand, p.uf,
       p.ibge_code, r.revision_id, span.station_key, span.fuel_no
FROM publisher.spans AS span
CROSS JOIN LATERAL (
    SELECT found.* FROM publisher.owners AS w
    CROSS JOIN LATERAL (
        SELECT * FROM publisher.observations
        WHERE (revision_no, station_key, fuel_no, collected_on) = (w.revision_no, span.station_key, w.fuel_no, w.day)
        OFFSET 0
    ) AS found
    WHERE w.fuel_no = span.fuel_no AND w.day BETWEEN span.first_day AND span.last_day AND w.until_change IS NULL
    ORDER BY w.day DESC LIMIT 1
) AS o
LEFT JOIN ops.station_keys AS s ON s.station_key = span.station_key
LEFT JOIN publisher.fuels AS f ON f.fuel_no = span.fuel_no
LEFT JOIN ops.places AS p USING (place_no)
LEFT JOIN publisher.revisions AS r USING (revision_no);

CREATE VIEW ops.summaries AS
SELECT s.scope, coalesce(p.municipality, p.uf, s.region, 'BRASIL') AS place, s.region, p.uf, p.ibge_code,
       r.first_day AS week, r.last_day AS week_end, f.fuel, f.unit, s.stations, s.mean_milli, s.min_milli,
       s.max_milli, s.deviation, s.variation, r.revision_id, s.revision_no
FROM publisher.summaries AS s
JOIN publisher.revisions AS r USING (revision_no)
LEFT JOIN publisher.fuels AS f USING (fuel_no)
LEFT JOIN ops.places AS p USING (place_no);

CREATE VIEW official.revision_summaries AS
SELECT * FROM ops.summaries
WHERE revision_no IN (SELECT revision_no FROM publisher.revisions WHERE published_at IS NOT NULL);

CREATE VIEW official.summaries AS
SELECT scope, place, region, uf, ibge_code, week, week_end, fuel, unit, stations, mean_milli, min_milli,
       max_milli, deviation, variation, revision_id
FROM ops.summaries
WHERE revision_no IN (SELECT revision_no FROM publisher.pointers WHERE until_change IS NULL);

CREATE VIEW official.freshness AS
SELECT kind AS source, count(*) AS datasets, min(first_day) AS first_day, max(last_day) AS last_day,
       max(as_of) AS fetched_at, max(published_at) AS published_at
FROM official.revisions WHERE state = 'current' GROUP BY kind;

CREATE VIEW ops.imports AS
SELECT i.import_id, i.name, r.dataset, r.kind, r.first_day, r.last_day,
       coalesce(i.outcome, CASE WHEN EXISTS (
           SELECT FROM ops.dead_letters WHERE state = 'dead' AND i.import_id = ANY(import_ids)
       ) THEN 'stuck' ELSE 'running' END) AS outcome,
       r.revision_id, CASE WHEN i.outcome = 'published' THEN r.supersedes END AS supersedes,
       round(extract(epoch FROM i.judged_at - i.started_at), 3)::float8 AS seconds,
       coalesce(i.failure -> 'rows', r.content -> 'rows') AS rows,
       coalesce(i.failure -> 'reasons', r.content -> 'reasons', '{}') AS reasons,
       coalesce(r.content -> 'nulled', '{}') AS nulled, r.unknown_municipality,
       i.failure - 'rows' - 'reasons' AS error, i.doubts, i.compared_with, i.note,
       i.outcome IS NOT DISTINCT FROM 'held' AND EXISTS (
           SELECT FROM publisher.revisions AS newer
           WHERE newer.dataset = r.dataset AND newer.state IN ('held', 'published')
             AND (newer.as_of, newer.revision_no) > (r.as_of, r.revision_no)
       ) AS outdated,
       i.url, i.sha256, i.size, i.started_at, i.fetched_at, i.judged_at, i.run_id, i.run_size, i.stage_only,
       replace(i.import_id::text, '-', '') AS trace_id, i.revision_no
FROM publisher.imports AS i
LEFT JOIN publisher.revisions AS r USING (revision_no);

-- What waits for a person. Bytes that were handed over twice wait once.
CREATE VIEW ops.held AS
SELECT DISTINCT ON (revision_no) * FROM ops.imports
WHERE outcome = 'held' AND NOT outdated ORDER BY revision_no, started_at;

CREATE VIEW ops.decisions AS
SELECT import_id, action, decided_by, reason, gates, decided_at FROM publisher.decisions;

CREATE VIEW ops.quarantine AS
SELECT i.import_id, sheet, "row", reason, cells FROM publisher.quarantine JOIN publisher.imports AS i USING (revision_no)
UNION ALL
SELECT import_id, sheet, "row", reason, cells FROM publisher.quarantine WHERE import_id IS NOT NULL;

-- The parser does not read these again.
CREATE VIEW ops.stored_revisions AS SELECT revision_id FROM publisher.revisions WHERE staged;

-- Other services load some tables when a revision becomes current, which a rollback can make it at any time.
CREATE VIEW ops.needed_batches AS
SELECT batch ->> 'sha256' AS sha256
FROM publisher.revisions, jsonb_array_elements(content -> 'batches') AS batch
WHERE state = 'new' OR batch ->> 'table' NOT IN ('prices', 'summaries', 'quarantine', 'stations', 'places');

-- migrate: rollback
