"""The process that reads files: a job a line on standard input, an outcome a line on standard output."""

import os
import resource
import sys
from contextlib import suppress

from anp_parser.job import Job
from anp_parser.parse import parse_file


def main() -> None:
    for line in sys.stdin:
        job = Job.model_validate_json(line)
        # RLIMIT_AS would also count address space that polars reserves and never uses.
        with suppress(ValueError):  # macOS takes no such limit
            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, (job.limits.worker_memory_bytes, hard))
        try:
            print(parse_file(job).model_dump_json(), flush=True)
        except MemoryError:
            os.abort()  # as Rust does when it is refused memory


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    main()
