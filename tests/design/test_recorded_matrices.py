import json

import numpy as np
import patsy
import pytest
from design import sample
from design.in_r import RECORDING, assert_as_in_r, build

from lmcheck.design import patsy_info

RECORDED = [json.loads(line) for line in RECORDING.read_text(encoding="utf-8").splitlines()]
WHOLE_COLUMNS = [
    r for r in RECORDED if r["names"] and not r["case"]["formula"].startswith(("y[", "diff", "tail"))
]
DATA = sample.frame()


def name(record):
    return " | ".join(map(str, record["case"].values()))


def test_the_recording_is_of_the_sample():
    assert [record["case"] for record in RECORDED] == sample.CASES


@pytest.mark.parametrize("record", RECORDED, ids=name)
def test_design_is_r_s(record):
    assert_as_in_r(build(record["case"], DATA), record)


@pytest.mark.parametrize("record", WHOLE_COLUMNS, ids=name)
def test_encoding_the_data_again_and_patsy_both_give_the_matrix(record):
    design = build(record["case"], DATA)
    data = DATA[DATA.index.isin(design.rows)] if "subset" in record["case"] else DATA
    np.testing.assert_array_equal(design.encode(data)[0][data.index.get_indexer(design.rows)], design.matrix)
    info = patsy_info(design, range(len(design.columns)))
    (built,) = patsy.build_design_matrices([info], data, return_type="dataframe")
    np.testing.assert_allclose(built.loc[design.rows], design.matrix, rtol=1e-15)


def test_the_comparison_notices_one_changed_cell():
    design = build(RECORDED[0]["case"], DATA)
    design.matrix[5, 2] += 1e-8
    with pytest.raises(AssertionError):
        assert_as_in_r(design, RECORDED[0])
