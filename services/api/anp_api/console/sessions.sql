-- name: start
-- Sessions under another password end here for good, so that going back to that password revives none.
WITH ended AS (DELETE FROM api.sessions WHERE expires_at < now() OR key_id <> $2)
INSERT INTO api.sessions (token_sha256, key_id, expires_at) VALUES ($1, $2, now() + make_interval(secs => $3));

-- name: is_open
SELECT EXISTS (SELECT FROM api.sessions WHERE token_sha256 = $1);

-- name: end
DELETE FROM api.sessions WHERE token_sha256 = $1;

-- name: keep_unsent
UPDATE api.sessions SET unsent = jsonb_build_object('address', $2::text, 'form', $3::text) WHERE token_sha256 = $1;

-- name: take_unsent
UPDATE api.sessions AS s SET unsent = NULL FROM api.sessions AS before
WHERE s.token_sha256 = $1 AND before.token_sha256 = $1 AND s.unsent ->> 'address' = $2
RETURNING before.unsent ->> 'form';
