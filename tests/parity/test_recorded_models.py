"""Every form of R's printouts, with predictions and influence measures, against what R recorded."""

import pytest
from numpy.testing import assert_allclose
from parity.comparison import flat, floats, model_results
from support.reference import dataset, recorded

CASES = recorded("models")


def test_every_kind_of_result_is_recorded():
    assert len(CASES) == 49
    kinds = {kind for case in CASES for kind in case["r"]}
    assert kinds == {"summary", "anova", "nested", "confint", "predict", "augment", "glance"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_text_and_numbers_are_those_of_r(case):
    results = model_results(case, dataset(case["data"]))
    assert results.keys() == case["r"].keys()
    for kind, (printout, numbers) in results.items():
        r = case["r"][kind]
        if printout is not None:
            assert str(printout) == r["text"]
        for name, values in r["numbers"].items():
            assert_allclose(flat(numbers[name]), floats(values), rtol=1e-9, err_msg=f"{kind} {name}")
