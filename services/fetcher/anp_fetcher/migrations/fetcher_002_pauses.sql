-- How long a download has waited on its host's Retry-After
-- depends: fetcher_001_archive

-- migrate: apply
-- The first long pause since this download joined its line, or since the line last moved.
ALTER TABLE fetcher.waiting ADD COLUMN paused_since timestamptz;

-- migrate: rollback
