-- What readers and operators see of locations
-- depends: geocoder_001_evidence

-- migrate: apply
-- A station with no row is `unknown`. An `approximate` point is near nothing: leave it out of searches by distance.
CREATE VIEW directory.locations AS
SELECT station_key, station_id, quality, latitude, longitude, point, provider, attribution, located_at
FROM geocoder.locations;

-- Is this position at this station? One row, always. `answer` is `yes`, `no` or `cannot-tell`, and only a reviewed
-- point gives the first two. The address is compared here as well, since the geocoder may be behind or stopped.
CREATE FUNCTION directory.at_station(station_id uuid, latitude float8, longitude float8)
RETURNS TABLE (answer text, distance_m float8, quality text)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = ''
BEGIN ATOMIC
    SELECT CASE WHEN m.metres <= 150 THEN 'yes' WHEN m.metres > 150 THEN 'no' ELSE 'cannot-tell' END,
           m.metres, coalesce(l.quality, 'unknown')
    FROM (SELECT) AS always
    LEFT JOIN geocoder.locations AS l ON l.station_id = $1
    LEFT JOIN LATERAL (
        SELECT ST_Distance(l.point, ST_Point($3, $2, 4326)::geography) AS metres
        FROM geocoder.stations AS known JOIN directory.stations AS s USING (station_key)
        WHERE known.station_key = l.station_key AND l.quality = 'reviewed'
          AND $2 BETWEEN -90 AND 90 AND $3 BETWEEN -180 AND 180
          AND known.address = geocoder.address(s.street, s.number, s.complement, s.district, s.cep, s.ibge_code)
    ) AS m ON true;
END;

-- `rejection` is null for a candidate that counts. `lead_ibge_code` is the neighbouring municipality that it lies in.
CREATE VIEW ops.location_candidates AS
SELECT c.candidate_id, c.station_key, s.station_id, s.cnpj, c.provider, c.family, c.quality,
       ST_Y(c.point) AS latitude, ST_X(c.point) AS longitude, c.point::geography AS point,
       coalesce(r.reason, c.fault) AS rejection, r.lead_ibge_code,
       l.candidate_id IS NOT DISTINCT FROM c.candidate_id AS chosen,
       c.raw_latitude, c.raw_longitude, c.crs, c.precision, c.match, c.address, c.source_date, c.obtained_at,
       c.checksum, c.attribution
FROM geocoder.candidates AS c
LEFT JOIN ops.station_keys AS s USING (station_key)
LEFT JOIN geocoder.rejections AS r USING (candidate_id)
LEFT JOIN geocoder.locations AS l ON l.station_key = c.station_key;

-- `standing` marks the review that is the station's location now.
CREATE VIEW ops.location_reviews AS
SELECT r.review_no, r.station_key, s.station_id, s.cnpj, r.action, ST_Y(r.point) AS latitude,
       ST_X(r.point) AS longitude, r.candidate_id, r.evidence, r.address, r.decided_by, r.reason, r.decided_at,
       l.review_no IS NOT DISTINCT FROM r.review_no AS standing
FROM geocoder.reviews AS r
LEFT JOIN ops.station_keys AS s USING (station_key)
LEFT JOIN geocoder.locations AS l USING (station_key);

-- The stations whose location is in doubt. The lowest `priority` comes first.
CREATE VIEW ops.location_queue AS
SELECT known.station_key, s.station_id, s.cnpj, known.concern,
       array_position('{address-changed,revoked,lead,conflict,ambiguous,rejected}', known.concern) AS priority,
       coalesce(l.quality, 'unknown') AS quality, (known.address ->> 'ibge_code')::integer AS ibge_code
FROM geocoder.stations AS known
LEFT JOIN ops.station_keys AS s USING (station_key)
LEFT JOIN geocoder.locations AS l USING (station_key)
WHERE known.concern IS NOT NULL;

-- Every quality, best first. The stations of revisions that the geocoder has yet to hear of are `unknown` too.
CREATE VIEW ops.location_coverage AS
WITH located AS (SELECT quality, count(*) AS stations FROM geocoder.locations GROUP BY quality),
unheard AS (
    SELECT DISTINCT sighted.station_key FROM official.revisions AS r
    CROSS JOIN LATERAL (SELECT station_key FROM ops.sightings WHERE revision_id = r.revision_id OFFSET 0) AS sighted
    WHERE NOT EXISTS (SELECT FROM geocoder.noted WHERE revision_id = r.revision_id OFFSET 0)
)
SELECT quality, CASE quality WHEN 'unknown' THEN
           (SELECT count(*) FROM geocoder.stations) - (SELECT coalesce(sum(stations), 0)::bigint FROM located)
           + (SELECT count(*) FROM unheard
              WHERE NOT EXISTS (SELECT FROM geocoder.stations WHERE station_key = unheard.station_key OFFSET 0))
       ELSE coalesce(stations, 0) END AS stations
FROM unnest('{reviewed,corroborated,address,reported,approximate,unknown}'::text[]) WITH ORDINALITY AS q (quality, rank)
LEFT JOIN located USING (quality)
ORDER BY rank;

-- Stations to locate, and questions that the HTTP provider has yet to answer.
CREATE VIEW ops.location_backlog AS
SELECT (SELECT count(*) FROM geocoder.pending) AS stations, count(*) AS lookups,
       count(last_error) AS failing, max(last_error) AS last_error
FROM geocoder.lookups WHERE due_at IS NOT NULL AND answered_at IS NULL;

-- migrate: rollback
