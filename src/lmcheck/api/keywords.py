"""Other programs' keywords for robust errors, answered with lmcheck's way."""

import json
from collections.abc import Mapping
from typing import Any

from lmcheck.core.arguments import as_list
from lmcheck.errors import InputError

ERROR_KEYWORDS = ("cluster", "clusters", "vcov", "se")
_COV_TYPES = {"iid": "nonrobust", "hetero": "HC1", "nw": "HAC"} | {f"hc{n}": f"HC{n}" for n in range(4)}


def refuse_keywords(function: str, keywords: Mapping[str, Any]) -> None:
    """``keywords`` are those that the function does not have."""
    for keyword, value in keywords.items():
        if keyword not in ERROR_KEYWORDS:
            raise TypeError(f"{function}() got an unexpected keyword argument {keyword!r}")
        call = "lm(formula, data" if function == "lm" else "update(fit"
        ways = " or ".join(f"lmcheck.{call}, {arguments})" for arguments in _in_own_words(keyword, value))
        raise InputError(f"{function} has no argument `{keyword}`. Choose the errors as in {ways}.")


def _in_own_words(keyword: str, value: Any) -> list[str]:
    """The arguments that mean the same; or if the value is not understood, the two usual kinds."""
    if isinstance(value, Mapping) and list(value) == ["CRV1"]:  # pyfixest's
        keyword, value = "cluster", value["CRV1"]
    text = "+".join(as_list(value)) if all(isinstance(one, str) for one in as_list(value)) else ""
    if keyword.startswith("cluster") or text.startswith("~"):
        return [_clustered([name.strip() for name in (text.lstrip("~") or "firm").split("+")[:2]])]
    if text.lower() in _COV_TYPES:
        return [f'cov_type="{_COV_TYPES[text.lower()]}"']
    return ['cov_type="HC1"', _clustered(["firm"])]


def _clustered(names: list[str]) -> str:
    groups = json.dumps(names[0] if len(names) == 1 else names, ensure_ascii=False)
    return f'cov_type="cluster", cov_kwds={{"groups": {groups}}}'
