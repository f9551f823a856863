"""Discovery: finds the files that are due, on a schedule and on request."""

from anp_runtime.service import Service

service = Service("discovery")
