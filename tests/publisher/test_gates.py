from uuid import uuid4

import pytest

from anp_contracts.messages.rows import Content, Dataset, RowCounts
from anp_contracts.vocabulary import Fuel, Kind
from anp_publisher.gates import doubts_about


def content(accepted, quarantined=0, skipped=0, fuels=(Fuel.ETHANOL, Fuel.CNG)):
    read = accepted + quarantined + skipped
    return Content(
        revision_id=uuid4(),
        parser_version="1",
        dataset=Dataset(key="week", kind=Kind.WEEKLY_STATIONS, series="weeks"),
        rows=RowCounts(read=read, accepted=accepted, quarantined=quarantined, skipped=skipped),
        fuels=fuels,
        volume=accepted,
        batches=(),
    )


@pytest.mark.parametrize(
    ("new", "comparable", "codes"),
    [
        (content(990, quarantined=10), None, []),
        (content(989, quarantined=11), None, ["too-many-quarantined"]),
        (content(989, quarantined=11, skipped=9000), None, ["too-many-quarantined"]),
        (content(1000, skipped=9000), None, []),
        (content(800), content(1000), []),
        (content(799), content(1000), ["too-few-rows"]),
        (content(5000), content(1000), []),
        (content(1000, fuels=(Fuel.ETHANOL,)), content(1000), ["missing-fuel"]),
        (content(1000), content(1000, fuels=(Fuel.CNG,)), []),
        (content(0, fuels=()), content(0, fuels=()), []),
    ],
)
def test_each_gate_opens_up_to_its_threshold_and_no_further(new, comparable, codes):
    assert [doubt.code for doubt in doubts_about(new, comparable)] == codes
