"""Over 2,000 generated models against a live R. Run with -s to see the counts."""

import pytest
from parity import differential
from support.live_r import NEEDS_R

from lmcheck.manual import Statistics
from lmcheck.rtext import tables

pytestmark = NEEDS_R

BATCH = 275


@pytest.mark.parametrize("batch", range(8))
def test_generated_models_print_as_in_r(batch):
    outcome = differential.compare(range(batch * BATCH, (batch + 1) * BATCH))
    print(dict(outcome.counts))
    assert not outcome.faults, "\n\n".join(outcome.faults)
    assert outcome.counts["models"] >= 250
    assert outcome.counts["noise"] < 0.08 * outcome.counts["same text"]


def test_a_wrong_character_is_not_taken_for_noise(monkeypatch):
    monkeypatch.setattr(tables, "LEGEND", tables.LEGEND.replace("  ", " "))
    assert any("Signif. codes" in fault for fault in differential.compare(range(10)).faults)


def test_an_error_in_the_eighth_digit_is_not_taken_for_noise(monkeypatch):
    right = Statistics.interval
    monkeypatch.setattr(Statistics, "interval", lambda self, level: right(self, level) * (1 + 1e-8))
    assert any("confint: limits" in fault for fault in differential.compare(range(10)).faults)
