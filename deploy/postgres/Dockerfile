# postgis/postgis is made from this same image and these packages, but is published for amd64 only.
FROM postgres:18-trixie
RUN apt-get update \
 && apt-get install --yes --no-install-recommends postgresql-18-postgis-3 postgresql-18-postgis-3-scripts \
 && rm -rf /var/lib/apt/lists/*
