from tests.fetcher.conftest import mirror, mirrored

__all__ = ["mirror", "mirrored"]
