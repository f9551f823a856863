-- What others may read of the resolver's tables. These views include what is not published yet.

-- The aliases in force: the newest decision about each spelling, unless that removed its alias.
CREATE OR REPLACE VIEW ops.current_aliases AS
SELECT uf, name, ibge_code, decided_by, reason, decided_at, spelling
FROM (SELECT DISTINCT ON (uf, spelling) * FROM resolver.aliases ORDER BY uf, spelling, alias_no DESC) AS newest
WHERE ibge_code IS NOT NULL;

-- Every name that means a municipality, with the one that prevails for each spelling.
CREATE OR REPLACE VIEW resolver.spellings AS
SELECT DISTINCT ON (uf, spelling) uf, spelling, ibge_code
FROM (
    SELECT uf, spelling, ibge_code, 1 AS precedence FROM ops.current_aliases
    UNION ALL SELECT uf, spelling, ibge_code, 0 FROM resolver.ibge_names
    UNION ALL SELECT uf, spelling, ibge_code, -1 FROM resolver.built_in_names
) AS names
ORDER BY uf, spelling, precedence DESC;

CREATE OR REPLACE VIEW ops.spellings AS SELECT uf, spelling, ibge_code FROM resolver.spellings;
GRANT SELECT ON ops.spellings TO anp_readmodel;

-- The aliases in force and the built-in variants of each municipality that has any.
CREATE OR REPLACE VIEW ops.other_town_names AS
SELECT ibge_code, string_agg(name, ' ' ORDER BY spelling) AS names FROM (
    SELECT DISTINCT ON (uf, spelling) * FROM (
        SELECT uf, spelling, ibge_code, name, 1 AS precedence FROM ops.current_aliases
        UNION ALL SELECT uf, spelling, ibge_code, variant, 0 FROM resolver.built_in_names WHERE variant IS NOT NULL
    ) AS given
    ORDER BY uf, spelling, precedence DESC
) AS in_force
GROUP BY ibge_code;
GRANT SELECT ON ops.other_town_names TO anp_readmodel;

-- IBGE's list where it is loaded, else the built-in one.
CREATE OR REPLACE VIEW ops.municipalities AS
SELECT ibge_code, uf, name FROM resolver.ibge_names
UNION ALL
SELECT ibge_code, uf, name FROM resolver.built_in_names AS built_in
WHERE name IS NOT NULL AND NOT EXISTS (SELECT FROM resolver.ibge_names WHERE ibge_code = built_in.ibge_code);
GRANT SELECT ON ops.municipalities TO anp_readmodel;

CREATE OR REPLACE VIEW ops.station_keys AS SELECT station_key, cnpj, station_id FROM resolver.stations;
GRANT SELECT ON ops.station_keys TO anp_publisher, anp_geocoder, anp_readmodel;

CREATE OR REPLACE VIEW ops.places AS SELECT place_no, uf, municipality, ibge_code FROM resolver.places;
GRANT SELECT ON ops.places TO anp_publisher, anp_readmodel;

-- Each distinct description that some file gave of a station.
CREATE OR REPLACE VIEW ops.versions AS
SELECT versions.*, places.uf, places.municipality, places.ibge_code
FROM resolver.versions LEFT JOIN resolver.places USING (place_no);
GRANT SELECT ON ops.versions TO anp_geocoder, anp_readmodel;

-- The version that a revision gives each of its stations. `seen_on` is null in a list, which has no collection days.
CREATE OR REPLACE VIEW ops.revision_stations AS
SELECT revision_id, named.* FROM resolver.evidence,
LATERAL (SELECT unnest(station_keys), unnest(digests), unnest(seen_on), unnest(lpg))
    AS named (station_key, digest, seen_on, lpg);
GRANT SELECT ON ops.revision_stations TO anp_publisher, anp_geocoder, anp_readmodel;

CREATE OR REPLACE VIEW ops.revision_places AS
SELECT revision_id, unnest(place_nos) AS place_no, unnest(place_rows) AS rows FROM resolver.evidence;
GRANT SELECT ON ops.revision_places TO anp_publisher, anp_readmodel;

CREATE OR REPLACE VIEW ops.revision_place_lists AS SELECT revision_id, place_nos FROM resolver.evidence;
GRANT SELECT ON ops.revision_place_lists TO anp_readmodel;

CREATE OR REPLACE VIEW ops.curated AS SELECT station_key, facts FROM resolver.curated;
GRANT SELECT ON ops.curated TO anp_readmodel;

-- Each correction that is in force, and who made it.
CREATE OR REPLACE VIEW ops.corrections AS
SELECT station_id, field, value, decided_by, format('set %s to %L', field, value) AS what, reason, decided_at
FROM resolver.curated AS c JOIN resolver.stations USING (station_key), jsonb_each_text(c.facts) AS fact (field, value),
LATERAL (
    SELECT * FROM resolver.edits WHERE station_key = c.station_key AND facts ? field ORDER BY edit_no DESC LIMIT 1
) AS newest;

CREATE OR REPLACE VIEW ops.station_edits AS
SELECT station_id, facts, released, before, decided_by, reason, decided_at
FROM resolver.edits JOIN resolver.stations USING (station_key);

-- Every decision about an alias. A removal has no code.
CREATE OR REPLACE VIEW ops.aliases AS SELECT uf, name, ibge_code, decided_by, reason, decided_at FROM resolver.aliases;
