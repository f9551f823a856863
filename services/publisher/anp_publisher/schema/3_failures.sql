-- What others may read of the imports that failed.

CREATE OR REPLACE VIEW ops.failed_imports AS SELECT import_id, name FROM publisher.imports WHERE outcome = 'failed';
GRANT SELECT ON ops.failed_imports TO anp_discovery, anp_fetcher, anp_parser, anp_resolver, anp_geocoder;

-- The last failure of each file that no later import has made good. A file is known by its address, by its path on
-- the machine that handed it over, or by its bytes. An address that keeps failing in one way is one failure, whose
-- `first_id` is the import that began it.
CREATE OR REPLACE VIEW ops.open_failures AS
WITH mended AS MATERIALIZED (SELECT * FROM publisher.imports WHERE outcome <> 'failed')
SELECT DISTINCT ON (coalesce(url, sha256, import_id::text))
       import_id, name, failure - 'rows' - 'reasons' AS error, started_at, judged_at,
       CASE WHEN url IS NULL THEN import_id
            ELSE first_value(import_id) OVER (PARTITION BY url, failure ->> 'code' ORDER BY started_at) END AS first_id
FROM publisher.imports AS i
WHERE outcome = 'failed'
  AND NOT EXISTS (SELECT FROM mended WHERE url = i.url AND fetched_at > i.started_at)
  AND NOT EXISTS (SELECT FROM mended WHERE origin = i.origin AND outcome <> 'unchanged' AND started_at > i.started_at)
  AND NOT EXISTS (SELECT FROM mended WHERE sha256 = i.sha256 AND started_at > i.started_at)
ORDER BY coalesce(url, sha256, import_id::text), started_at DESC;
