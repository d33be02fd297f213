"""The table of the steps' own functions. They see whole columns, which a formula over partitions does not."""

from functools import partial

from lmcheck.design.functions import Function, registry

STEP_FUNCTIONS: dict[str, Function] = {}
function = partial(registry.function, table=STEP_FUNCTIONS)
