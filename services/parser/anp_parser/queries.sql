-- name: is_stored
-- A failed import stores no revision, so its bytes are always read again.
SELECT 1 FROM ops.stored_revisions WHERE revision_id = $1;
