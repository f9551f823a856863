-- The directory: the best published evidence for each station, under an operator's corrections
-- depends: resolver_002_built_in_names publisher_002_views

-- migrate: apply
-- The greatest standing decides: evidence that was not rolled back, the best source, a price file that was not
-- corrected, the newest day, fuel before LPG.
-- Among price files the period comes before the time of hand-over, so the order of import decides nothing.
CREATE FUNCTION resolver.standing(
    state text, kind text, day date, lpg boolean, last_day date, first_day date, as_of timestamptz, number integer
) RETURNS float8[] LANGUAGE sql STABLE
RETURN ARRAY[
    (state <> 'rolled-back')::integer,
    CASE kind WHEN 'price-history' THEN 0 WHEN 'weekly-stations' THEN 1 ELSE 2 END,
    (state <> 'superseded' OR first_day IS NULL)::integer,
    day - date '2000-01-01', (NOT lpg)::integer, last_day - date '2000-01-01', first_day - date '2000-01-01',
    date_part('epoch', as_of), number
];

-- A registry has no collection day. It speaks for the day of its fetch, in Brasília.
CREATE FUNCTION resolver.day_of(seen_on date, as_of timestamptz) RETURNS date LANGUAGE sql STABLE
RETURN coalesce(seen_on, (as_of AT TIME ZONE INTERVAL '-3 hours')::date);

-- A claim counts from the moment that its revision is published, in the same transaction as the prices.
CREATE VIEW resolver.published_claims AS
SELECT c.ctid AS address, c.station_key, c.digest, c.revision_id, r.kind, r.state, r.rolled_back,
       resolver.day_of(c.seen_on, r.as_of) AS seen_on,
       resolver.standing(r.state, r.kind, resolver.day_of(c.seen_on, r.as_of), c.lpg, r.last_day, r.first_day,
                         r.as_of, r.revision_no) AS standing
FROM resolver.claims AS c JOIN official.revisions AS r USING (revision_id);

CREATE VIEW directory.stations AS
SELECT s.station_id, s.cnpj,
       nullif(coalesce(c.facts ->> 'legal_name', v.legal_name), '') AS legal_name,
       -- Registries and CSVs have no trade names, so it comes from the best source that has one.
       nullif(coalesce(c.facts ->> 'trade_name', v.trade_name, (
           SELECT other.trade_name FROM resolver.versions AS other
           JOIN resolver.published_claims AS claim USING (station_key, digest)
           WHERE other.station_key = s.station_key AND other.trade_name IS NOT NULL AND NOT claim.rolled_back
           ORDER BY claim.standing DESC LIMIT 1
       )), '') AS trade_name,
       nullif(coalesce(c.facts ->> 'street', v.street), '') AS street,
       nullif(coalesce(c.facts ->> 'number', v.number), '') AS number,
       nullif(coalesce(c.facts ->> 'complement', v.complement), '') AS complement,
       nullif(coalesce(c.facts ->> 'district', v.district), '') AS district,
       nullif(coalesce(c.facts ->> 'cep', v.cep), '') AS cep,
       coalesce((SELECT name FROM directory.municipalities
                 WHERE ibge_code = coalesce((c.facts ->> 'ibge_code')::integer, p.ibge_code)),
                p.municipality) AS municipality,
       coalesce(c.facts ->> 'uf', p.uf) AS uf,
       coalesce((c.facts ->> 'ibge_code')::integer, p.ibge_code) AS ibge_code,
       v.brand, v.simp_code, v.authorisation, v.authorised_on, v.branded_on, v.lpg_class,
       -- Null if no registry ever had it. False does not mean closed.
       (SELECT bool_or(state = 'current') FROM resolver.published_claims
        WHERE station_key = s.station_key AND kind IN ('fuel-registry', 'lpg-registry')) AS listed,
       best.kind AS source, best.seen_on, c.facts IS NOT NULL AS curated, s.station_key
FROM resolver.stations AS s
CROSS JOIN LATERAL (
    SELECT digest, kind, seen_on FROM resolver.published_claims
    WHERE station_key = s.station_key ORDER BY standing DESC, digest LIMIT 1
) AS best
LEFT JOIN resolver.versions AS v ON (v.station_key, v.digest) = (s.station_key, best.digest)
LEFT JOIN resolver.places AS p USING (place_no)
LEFT JOIN resolver.curated AS c ON c.station_key = s.station_key;

-- Every name and address that a published source gave a station, and when it last did.
CREATE VIEW directory.station_evidence AS
SELECT s.station_id, s.cnpj, claim.kind AS source, claim.seen_on, claim.revision_id, claim.rolled_back,
       v.legal_name, v.trade_name, v.street, v.number, v.complement, v.district, v.cep, v.municipality, v.uf,
       v.ibge_code, v.brand, v.simp_code, v.authorisation, v.authorised_on, v.branded_on, v.lpg_class
FROM resolver.stations AS s
JOIN ops.versions AS v USING (station_key)
CROSS JOIN LATERAL (
    SELECT * FROM resolver.published_claims
    WHERE (station_key, digest) = (v.station_key, v.digest) ORDER BY standing DESC LIMIT 1
) AS claim;

-- Every place that a station may be in. Narrow by it first, then check directory.stations.
CREATE VIEW ops.station_places AS
SELECT station_key, uf, ibge_code FROM ops.versions
UNION ALL
SELECT station_key, facts ->> 'uf', (facts ->> 'ibge_code')::integer FROM resolver.curated WHERE facts ? 'uf';

CREATE VIEW ops.curated AS SELECT station_key, facts FROM resolver.curated;

-- Revisions are chosen before their arrays are opened, and the few unmatched places are found once.
CREATE VIEW ops.unmatched_places AS
WITH unmatched AS MATERIALIZED (
    SELECT * FROM resolver.places WHERE ibge_code IS NULL AND municipality IS NOT NULL
)
SELECT uf, municipality, sum(rows) AS rows
FROM (
    SELECT unnest(place_nos) AS place_no, unnest(place_rows) AS rows FROM resolver.evidence
    WHERE revision_id IN (SELECT revision_id FROM ops.revisions WHERE state IN ('current', 'held'))
      AND EXISTS (TABLE unmatched)
) AS named JOIN unmatched USING (place_no)
GROUP BY uf, municipality;

-- migrate: rollback
