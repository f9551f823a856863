-- What the read API's queries share. The planner inlines these functions, so they are views with parameters
-- depends: geocoder_002_views resolver_004_search

-- migrate: apply
-- Whose rows showed for each fuel and day just after a change. Any number beyond the newest change means now.
CREATE FUNCTION ops.owners_at(change bigint)
RETURNS TABLE (fuel_no smallint, day date, revision_no integer) LANGUAGE sql STABLE AS $$
    SELECT fuel_no, day, revision_no FROM official.owners
    WHERE since_change <= change AND (until_change IS NULL OR until_change > change)
$$;

-- The one revision that was asked for, or else those that were current just after a change.
CREATE FUNCTION ops.revisions_to_read(change bigint, asked uuid)
RETURNS TABLE (revision_no integer, revision_id uuid, kind text, first_day date, last_day date)
LANGUAGE sql STABLE AS $$
    SELECT revision_no, revision_id, kind, first_day, last_day FROM official.revisions
    WHERE revision_id = asked OR asked IS NULL AND revision_no IN (
        SELECT revision_no FROM official.pointers
        WHERE since_change <= change AND (until_change IS NULL OR until_change > change)
    )
$$;

-- A station's latest price of each fuel just after a change, as official.latest_prices gives it for now.
CREATE FUNCTION ops.latest_prices_at(change bigint, station bigint, since date)
RETURNS TABLE (fuel_no smallint, price_milli integer, price json) LANGUAGE sql STABLE AS $$
    SELECT span.fuel_no, o.price_milli, (
        SELECT row_to_json(shown) FROM (
            SELECT f.fuel, f.unit, o.price_milli, o.raw_price, o.collected_on, o.brand,
                   (SELECT revision_id FROM ops.revisions WHERE revision_no = o.revision_no)
            FROM official.fuels AS f WHERE f.fuel_no = span.fuel_no
        ) AS shown
    )
    FROM ops.spans AS span
    CROSS JOIN LATERAL (
        SELECT found.* FROM ops.owners_at(change) AS w
        CROSS JOIN LATERAL (
            SELECT price_milli, raw_price, collected_on, brand, revision_no FROM ops.observations
            WHERE (revision_no, station_key, fuel_no, collected_on) = (w.revision_no, station, w.fuel_no, w.day)
            OFFSET 0
        ) AS found
        WHERE w.fuel_no = span.fuel_no AND w.day BETWEEN greatest(span.first_day, since) AND span.last_day
        ORDER BY w.day DESC LIMIT 1
    ) AS o
    WHERE span.station_key = station AND span.last_day >= since
$$;

-- One row: a fuel's number, and the first of the last so many days that published prices cover.
CREATE FUNCTION ops.recent(change bigint, of_fuel text, days integer)
RETURNS TABLE (fuel_no smallint, since date) LANGUAGE sql STABLE AS $$
    SELECT (SELECT fuel_no FROM official.fuels WHERE fuel = of_fuel),
           (SELECT max(day) - days + 1 FROM ops.owners_at(change))
$$;

-- A station with all that the API shows of it, or no row if it is not published.
CREATE FUNCTION ops.station_detail(change bigint, station bigint)
RETURNS TABLE (
    station_id uuid, cnpj text, legal_name text, trade_name text, brand text, street text, number text,
    complement text, district text, cep text, municipality text, uf text, ibge_code integer, location json,
    latest_prices json, simp_code text, authorisation text, authorised_on date, branded_on date, lpg_class text,
    listed boolean, source text, seen_on date, curated boolean
) LANGUAGE sql STABLE AS $$
    SELECT station_id, cnpj, legal_name, trade_name, brand, street, number, complement, district, cep, municipality,
           uf, ibge_code,
           coalesce((
               SELECT row_to_json(l) FROM (
                   SELECT quality, latitude, longitude, attribution FROM directory.locations WHERE station_key = station
               ) AS l
           ), '{"quality":"unknown","latitude":null,"longitude":null,"attribution":null}'),
           array_to_json(ARRAY(SELECT price FROM ops.latest_prices_at(change, station, '-infinity') ORDER BY fuel_no)),
           simp_code, authorisation, authorised_on, branded_on, lpg_class, listed, source, seen_on, curated
    FROM directory.stations WHERE station_key = station
$$;

-- A station as an item of a list.
CREATE FUNCTION ops.station_card(change bigint, station bigint)
RETURNS TABLE (
    station_id uuid, cnpj text, legal_name text, trade_name text, brand text, street text, number text,
    complement text, district text, cep text, municipality text, uf text, ibge_code integer, location json,
    latest_prices json
) LANGUAGE sql STABLE AS $$
    SELECT station_id, cnpj, legal_name, trade_name, brand, street, number, complement, district, cep, municipality,
           uf, ibge_code, location, latest_prices
    FROM ops.station_detail(change, station) OFFSET 0
$$;

-- The stations in a box that holds a circle. Their distance is on the ellipsoid, and is costly, so it is left to the
-- caller to test. The box is drawn on a sphere, and needs a margin.
CREATE FUNCTION ops.stations_around(lat float8, lon float8, metres float8, qualities text[])
RETURNS TABLE (station_key bigint, distance_m float8) LANGUAGE sql STABLE AS $$
    SELECT station_key, ceil(ST_Distance(point, (SELECT ST_Point(lon, lat, 4326)::geography)) * 100) / 100
    FROM directory.locations
    WHERE point && _ST_Expand(ST_Point(lon, lat, 4326)::geography, metres * 1.01)
      AND quality = ANY(qualities) AND quality <> 'approximate'
$$;

-- migrate: rollback
