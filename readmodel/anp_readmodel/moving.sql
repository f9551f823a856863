-- name: located_station
SELECT s.*, quality, concat_ws(', ', street, number, complement, municipality) AS address,
       coalesce(facts, '{}') AS corrections
FROM directory.stations AS s JOIN directory.locations USING (station_key) LEFT JOIN ops.curated USING (station_key)
WHERE s.station_id = $1;
