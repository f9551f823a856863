-- name: is_listening
SELECT EXISTS (SELECT FROM ops.replicas WHERE service = 'discovery' AND healthy);

-- name: checks
SELECT source, checked_at, ok, links, taken, import_ids, error
FROM ops.discovery_checks WHERE request_id = $1 ORDER BY check_no;
