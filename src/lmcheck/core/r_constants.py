"""The constants of R's printouts, on which their writers and their readers must agree."""

import sys

STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
SMALLEST_P = sys.float_info.epsilon  # R shows a smaller p-value only as a bound
QUARTILES = ("Min", "1Q", "Median", "3Q", "Max")
