"""The Prometheus metrics that every service exports."""

from prometheus_client import Counter, Gauge, Histogram

STAGE_SECONDS = Histogram(
    "anp_stage_seconds",
    "Time to handle one message.",
    ["service", "topic"],
    buckets=(0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 300),
)
FAULTS = Counter("anp_message_faults", "Failed attempts at a message, by what followed.", ["service", "then"])
IN_HAND = Gauge("anp_messages_in_hand", "Messages that this replica has taken and not yet finished.")
QUEUE_DEPTH = Gauge("anp_queue_depth", "Messages waiting in the service's queue.", ["service"])
DEAD_LETTERS = Gauge("anp_dead_letters", "Dead letters waiting for an operator.", ["service"])
OUTBOX_LAG = Gauge(
    "anp_outbox_lag_seconds", "Age of the oldest message that is not yet published.", ["service"]
)
READY = Gauge("anp_ready", "1 if the service reaches the database and consumes its queue.", ["service"])
BROKER_BLOCKED = Gauge("anp_broker_blocked", "1 if the broker answers, but takes no message.", ["service"])
DISK_FREE = Gauge("anp_disk_free_bytes", "Room on the fullest disk that the service writes to.", ["service"])
DISK_LOW = Gauge("anp_disk_low", "1 if that is under ANP_MIN_FREE_BYTES, so that imports wait.", ["service"])
