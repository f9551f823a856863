-- Comparing two revisions, and checking ANP's station file against its own summary
-- depends: publisher_002_views

-- migrate: apply
CREATE FUNCTION ops.revision_no(id uuid) RETURNS integer LANGUAGE sql STABLE
RETURN (SELECT revision_no FROM ops.revisions WHERE revision_id = id);

-- What was `added`, `changed` or `removed` between two revisions. `subject` says which price, summary row
-- or station. Pass null as `older` for a first edition.
CREATE FUNCTION ops.revision_diff(older uuid, newer uuid)
RETURNS TABLE (change text, subject jsonb, before jsonb, after jsonb) LANGUAGE sql STABLE AS $$
    WITH differences (subject, before, after) AS (
        SELECT jsonb_build_object('cnpj', s.cnpj, 'station_id', s.station_id, 'fuel', f.fuel,
                                  'collected_on', collected_on),
               CASE WHEN a.price_milli IS NOT NULL THEN jsonb_build_object(
                   'price_milli', a.price_milli, 'brand', a.brand, 'uf', a.uf, 'ibge_code', a.ibge_code) END,
               CASE WHEN b.price_milli IS NOT NULL THEN jsonb_build_object(
                   'price_milli', b.price_milli, 'brand', b.brand, 'uf', b.uf, 'ibge_code', b.ibge_code) END
        FROM (SELECT * FROM ops.observations WHERE revision_no = ops.revision_no(older)) AS a
        FULL JOIN (SELECT * FROM ops.observations WHERE revision_no = ops.revision_no(newer)) AS b
            USING (station_key, fuel_no, collected_on)
        JOIN ops.station_keys AS s USING (station_key)
        JOIN official.fuels AS f USING (fuel_no)
        WHERE (a.price_milli, a.brand, a.uf, a.ibge_code) IS DISTINCT FROM (b.price_milli, b.brand, b.uf, b.ibge_code)
    UNION ALL (
        WITH figures AS (
            SELECT revision_id,
                   jsonb_build_object('scope', scope, 'place', place, 'uf', uf, 'fuel', fuel) AS subject,
                   jsonb_build_object('stations', stations, 'mean_milli', mean_milli, 'min_milli', min_milli,
                                      'max_milli', max_milli, 'deviation', deviation, 'variation', variation) AS value
            FROM ops.summaries WHERE revision_no IN (ops.revision_no(older), ops.revision_no(newer))
        )
        SELECT subject, a.value, b.value
        FROM (SELECT * FROM figures WHERE revision_id = older) AS a
        FULL JOIN (SELECT * FROM figures WHERE revision_id = newer) AS b USING (subject)
        WHERE a.value IS DISTINCT FROM b.value
    ) UNION ALL (
        -- Only a list of stations has sightings with no collection day.
        SELECT jsonb_build_object('cnpj', s.cnpj, 'station_id', s.station_id),
               (SELECT to_jsonb(v) - '{station_key,digest,place_no}'::text[] FROM ops.versions AS v
                WHERE (v.station_key, v.digest) = (a.station_key, a.digest)),
               (SELECT to_jsonb(v) - '{station_key,digest,place_no}'::text[] FROM ops.versions AS v
                WHERE (v.station_key, v.digest) = (b.station_key, b.digest))
        FROM (SELECT * FROM ops.sightings WHERE revision_id = older AND seen_on IS NULL) AS a
        FULL JOIN (SELECT * FROM ops.sightings WHERE revision_id = newer AND seen_on IS NULL) AS b USING (station_key)
        JOIN ops.station_keys AS s USING (station_key)
        WHERE a.digest IS DISTINCT FROM b.digest
    ))
    SELECT CASE WHEN before IS NULL THEN 'added' WHEN after IS NULL THEN 'removed' ELSE 'changed' END,
           subject, before, after
    FROM differences
$$;

-- One row for each municipality and fuel in either file of a week, given a revision of one of them.
-- The other is the week's current revision, else its newest held one. With no other, there are no rows.
-- ANP mostly truncates its means to centavos, so a mean agrees within one.
CREATE FUNCTION ops.summary_check(id uuid)
RETURNS TABLE (uf text, municipality text, fuel text, agrees boolean, from_stations jsonb, in_summary jsonb)
LANGUAGE sql STABLE AS $$
    WITH pair AS (
        SELECT ARRAY[given.revision_no, other.revision_no] AS numbers
        FROM ops.revisions AS given JOIN ops.revisions AS other USING (first_day)
        WHERE given.revision_id = id AND other.kind <> given.kind AND other.state IN ('current', 'held')
          AND ARRAY[given.kind, other.kind] <@ '{weekly-stations,weekly-summary}'
        ORDER BY other.state = 'current' DESC, other.as_of DESC LIMIT 1
    ), counted AS (
        SELECT coalesce(ibge_code::text, concat(uf, municipality)) AS place, fuel, min(uf) AS uf,
               min(municipality) AS municipality, count(*) AS stations, round(avg(price_milli)) AS mean_milli,
               min(price_milli) AS min_milli, max(price_milli) AS max_milli
        FROM ops.observations WHERE revision_no = ANY((SELECT numbers FROM pair)::integer[]) GROUP BY 1, 2
    ), stated AS (
        SELECT coalesce(ibge_code::text, concat(uf, place)) AS place, fuel, uf, place AS municipality,
               stations, mean_milli, min_milli, max_milli
        FROM ops.summaries WHERE revision_no = ANY((SELECT numbers FROM pair)::integer[]) AND scope = 'municipality'
    )
    SELECT coalesce(a.uf, b.uf), coalesce(a.municipality, b.municipality), fuel,
           coalesce((a.stations, a.min_milli, a.max_milli) = (b.stations, b.min_milli, b.max_milli)
                    AND abs(a.mean_milli - b.mean_milli) <= 10, false),
           to_jsonb(a) - '{place,fuel,uf,municipality}'::text[], to_jsonb(b) - '{place,fuel,uf,municipality}'::text[]
    FROM counted AS a FULL JOIN stated AS b USING (place, fuel)
$$;

-- The municipalities that have rows in `older` and none in `newer`.
CREATE FUNCTION ops.vanished_municipalities(older uuid, newer uuid)
RETURNS TABLE (uf text, municipality text, rows bigint) LANGUAGE sql STABLE AS $$
    SELECT uf, min(municipality), sum(rows)
    FROM ops.revision_places JOIN ops.places USING (place_no)
    WHERE revision_id IN (older, newer) AND municipality IS NOT NULL
    GROUP BY uf, coalesce(ibge_code::text, municipality)
    HAVING NOT bool_or(revision_id = newer)
$$;

-- migrate: rollback
