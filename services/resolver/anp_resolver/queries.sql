-- name: record_change
SELECT runtime.record_change($1, $2);

-- name: find_places
SELECT place_no, ibge_code
FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS given (uf, municipality, position)
LEFT JOIN resolver.places AS p
    ON (coalesce(p.uf, ''), coalesce(p.municipality, '')) = (coalesce(given.uf, ''), coalesce(given.municipality, ''))
ORDER BY position;

-- name: add_places
INSERT INTO resolver.places (uf, municipality, spelling, ibge_code)
SELECT uf, municipality, spelling, ibge_code
FROM unnest($1::text[], $2::text[], $3::text[]) AS given (uf, municipality, spelling)
LEFT JOIN resolver.spellings USING (uf, spelling)
ON CONFLICT DO NOTHING;

-- name: match_places
WITH changed AS (
    UPDATE resolver.places SET ibge_code = matched.ibge_code
    FROM (
        SELECT place_no, spellings.ibge_code FROM resolver.places LEFT JOIN resolver.spellings USING (uf, spelling)
    ) AS matched
    WHERE places.place_no = matched.place_no AND places.ibge_code IS DISTINCT FROM matched.ibge_code
    RETURNING places.place_no
)
SELECT ARRAY(TABLE changed);

-- name: show_places
SELECT readmodel.refresh_places($1);

-- name: municipality
SELECT uf, name FROM ops.municipalities WHERE ibge_code = $1;

-- name: official_code
SELECT ibge_code FROM resolver.ibge_names WHERE (uf, spelling) = ($1, $2)
UNION ALL
SELECT ibge_code FROM resolver.built_in_names WHERE (uf, spelling) = ($1, $2) AND name IS NOT NULL;

-- name: last_alias
-- The newest decision about a spelling. A removal has no code.
SELECT *, CASE WHEN ibge_code IS NULL THEN 'removed the alias of ' || name
               ELSE format('made %s mean %s', name, ibge_code) END AS what
FROM resolver.aliases WHERE (uf, spelling) = ($1, $2) ORDER BY alias_no DESC LIMIT 1;

-- name: record_alias
INSERT INTO resolver.aliases (uf, spelling, name, ibge_code, decided_by, reason) VALUES ($1, $2, $3, $4, $5, $6);

-- name: built_in_names
SELECT uf, spelling, ibge_code, name, variant FROM resolver.built_in_names;

-- name: clear_built_in_names
DELETE FROM resolver.built_in_names;

-- name: has_places
SELECT EXISTS (SELECT FROM resolver.places);

-- name: clear_ibge_names
DELETE FROM resolver.ibge_names;

-- name: current_of_kind
SELECT content FROM ops.revisions WHERE kind = $1 AND state = 'current';

-- name: touch_evidence
UPDATE resolver.evidence SET touched_at = clock_timestamp() WHERE revision_id = $1 RETURNING true;

-- name: unseen
-- The positions of the versions that are new, and for each whether its station is.
SELECT coalesce(array_agg(position ORDER BY station_key), '{}'),
       array_agg(NOT EXISTS (SELECT FROM resolver.stations WHERE station_key = given.station_key OFFSET 0)
                 ORDER BY station_key)
FROM unnest($1::integer[], $2::bigint[], $3::bigint[]) AS given (position, station_key, digest)
WHERE NOT EXISTS (SELECT FROM resolver.versions WHERE (station_key, digest) = (given.station_key, given.digest));

-- name: add_evidence
INSERT INTO resolver.evidence (revision_id, station_keys, digests, seen_on, lpg, place_nos, place_rows)
VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: analyse
SELECT runtime.analyse_if_grown(0.2, 'resolver.stations', 'resolver.versions', 'resolver.places', 'resolver.evidence');

-- name: station
SELECT * FROM directory.stations WHERE station_id = $1;

-- name: other_corrections
-- The corrections in force that facts $2 would change.
SELECT * FROM ops.corrections WHERE station_id = $1 AND value <> $2::jsonb ->> field ORDER BY field;

-- name: edit_station
WITH audited AS (
    INSERT INTO resolver.edits (station_key, facts, released, before, decided_by, reason)
    VALUES ($1, $2, $3, $4, $5, $6)
)
INSERT INTO resolver.curated (station_key, facts) VALUES ($1, $2)
ON CONFLICT (station_key) DO UPDATE SET facts = (curated.facts - $3::text[]) || $2::jsonb;

-- name: show_station
SELECT readmodel.refresh_station($1);

-- name: drop_empty_curation
DELETE FROM resolver.curated WHERE station_key = $1 AND facts = '{}';
