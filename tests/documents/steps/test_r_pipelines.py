"""R's steps agree with R, cell for cell: as it was recorded, and live."""

import json

import pytest
from support.live_r import NEEDS_R
from support.r_pipelines import IDIOMS, N_RECORDED, RECORDED, Followed, in_r, random_pipeline

_, *CASES = map(json.loads, RECORDED.read_text().splitlines())


def test_the_record_is_of_these_pipelines():
    assert [case["code"] for case in CASES] == [*IDIOMS, *map(random_pipeline, range(N_RECORDED))]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["code"][-60:])
def test_as_r_was_recorded(case, tmp_path):
    Followed(case["code"], tmp_path).agrees_with(case["r"])


def test_one_other_cell_is_noticed(tmp_path):
    code, columns = CASES[0].values()
    with pytest.raises(AssertionError, match="Mismatched elements: 1 "):
        Followed(code.replace("r <-", "d$x[1] <- 0.5001; r <-"), tmp_path).agrees_with(columns)


class TestLive:
    pytestmark = NEEDS_R

    def test_random_pipelines(self, tmp_path):
        codes = [random_pipeline(seed) for seed in range(N_RECORDED, N_RECORDED + 300)]
        for code, columns in zip(codes, in_r(codes), strict=True):
            print(code)
            Followed(code, tmp_path).agrees_with(columns)
