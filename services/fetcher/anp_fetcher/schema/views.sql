-- What operators see of downloads.

CREATE OR REPLACE VIEW ops.archive AS
SELECT import_id, name, url, sha256, size, discovered_at, fetched_at FROM fetcher.archive;

CREATE OR REPLACE VIEW ops.downloads AS
SELECT import_id, source, discovered_at, called_at, paused_since,
       CASE WHEN paused_since IS NOT NULL AND free_at > now() THEN free_at END AS paused_until
FROM fetcher.waiting LEFT JOIN fetcher.hosts USING (host);
GRANT SELECT ON ops.downloads TO anp_publisher;
