"""The warnings that go with showing a fit's numbers."""

from typing import TYPE_CHECKING

from lmcheck.core.design import Design
from lmcheck.errors import warn
from lmcheck.manual import Statistics
from lmcheck.manual.conditioning import fits_perfectly

if TYPE_CHECKING:
    from lmcheck.reconciler import Audit


def warn_if_library_differs(audit: "Audit") -> None:
    """Say so when what is about to be shown of somebody's own fit is not what its library shows."""
    if audit.ok:
        return
    if audit.counts["disagrees"]:
        opening = f"{audit.source} differs from these numbers, which are recomputed exactly."
    elif audit.errors:
        opening = "This fit is not sound."
    else:
        opening = f"Some numbers from {audit.source} cannot be recomputed; any errors here are classical."
    message = " ".join([opening, *(finding.message for finding in audit.reasons()), "See lmcheck.audit."])
    warn(message)


def warn_if_perfect(design: Design, statistics: Statistics) -> None:
    if fits_perfectly(statistics):
        warn(
            f"The model fits `{design.response_name}` perfectly but for rounding, so its tests mean "
            "nothing. Check that the response varies, and that it was not computed from the predictors."
        )
