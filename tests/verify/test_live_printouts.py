"""No false alarms on what a live R prints for generated models, with their factors lost as in a CSV file."""

import pytest
from parity.generator import DATA_IN_R, for_r, generate
from support.live_r import NEEDS_R, map_in_r

import lmcheck

pytestmark = NEEDS_R

SUMMARY_IN_R = f"""function(case) tryCatch(suppressWarnings(printed(
  summary(fit_case(case, ({DATA_IN_R})(case$columns))), digits = case$digits, signif.stars = case$signif_stars
)), error = function(error) "")"""


@pytest.mark.filterwarnings("ignore::lmcheck.errors.LmcheckWarning")
def test_generated_models_verify():
    models = [generate(seed) for seed in range(600)]
    texts = map_in_r(SUMMARY_IN_R, [case | {"columns": for_r(data)} for case, data in models])
    passed = 0
    for (case, data), text in zip(models, texts, strict=True):
        if text:
            plain = data.astype(dict.fromkeys(data.select_dtypes("category"), object))
            audit = lmcheck.verify(" ".join(text.split()), plain)
            assert audit.ok or [finding.code for finding in audit.errors] == ["perfect-fit"], case
            assert lmcheck.verify(text).ok, case
            passed += audit.ok
    assert passed > 550
