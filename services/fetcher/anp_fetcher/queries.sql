-- name: archive
INSERT INTO fetcher.archive (import_id, name, url, sha256, size, discovered_at, fetched_at)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT DO NOTHING;
