"""What a paper puts in brackets after a claim: the estimate, its interval and its test."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from lmcheck.explanations.effects import Phrase
from lmcheck.manual import Statistics
from lmcheck.manual.means import EstimatedRows
from lmcheck.writing.paper import p_against, sentence, stated, two_decimals, writer
from lmcheck.writing.prose import Math, Prose


class Measured(NamedTuple):
    """A coefficient, a slope or a difference."""

    estimate: float
    low: float
    high: float
    t: float
    p: float
    called: str = ""  # in words, unless it is a coefficient
    adjustment: str = ""
    is_interaction: bool = False  # which leads the results, and so gets three digits

    @property
    def write(self) -> Callable[[float], str]:
        return writer(self.estimate, self.low, self.high, significant=3 if self.is_interaction else 0)

    @classmethod
    def of(cls, estimates: EstimatedRows, row: int, called: str, adjustment: str = "") -> "Measured":
        parts = (estimates.estimate, estimates.conf_low, estimates.conf_high, estimates.t_value)
        estimate, low, high, t = (part.item(row) for part in parts)
        return cls(estimate, low, high, t, estimates.p_value.item(row), called, adjustment)

    def times(self, factor: float) -> "Measured":
        low, high = sorted((self.low * factor, self.high * factor))
        t = self.t if factor > 0 else -self.t
        return self._replace(estimate=self.estimate * factor, low=low, high=high, t=t)


@dataclass(frozen=True)
class Brackets:
    statistics: Statistics
    alpha: float

    @property
    def level(self) -> str:
        return f"{100 - 100 * self.alpha:.14g}%"

    def f_test(self, df: int, f: float, p: float) -> str:
        test = stated(f"F({df}, {self.statistics.df_inference})", two_decimals(f))
        return f"{'Wald ' if self.statistics.covariance.robust else ''}{test}, {p_against(p, self.alpha)}"

    def interval(self, low: float, high: float, write: Callable[[float], str]) -> str:
        return f"{self.level} CI [{write(low)}, {write(high)}]"

    def evidence(self, measured: Measured) -> str:
        statistics, write = self.statistics, measured.write
        letter = f"t({statistics.df_inference})" if statistics.covariance.use_t else "z"
        value = write(measured.estimate)
        written = Math(str(Prose(value)), Prose(value).render(text=str, name=str, math=lambda m: m.latex))
        estimate = f"{measured.called} = {value}" if measured.called else stated("b", written)
        test = f"{stated(letter, two_decimals(measured.t))}, {measured.adjustment}"
        interval = measured.adjustment + self.interval(measured.low, measured.high, write)
        return f"{estimate}, {interval}, {test}{p_against(measured.p, self.alpha)}"

    def detected(self, effect: Phrase, measured: Measured) -> str:
        """The sentence that gives its size, with the interval on that scale too."""
        write, evidence = measured.write, self.evidence(measured)
        if effect.percent or effect.scale != 1:
            low, high = sorted(abs(effect.size(limit)) for limit in (measured.low, measured.high))
            write = writer(effect.size(measured.estimate), low, high, 2 - effect.percent)
            unit = "%" if effect.percent else ""
            limits = f"{write(low)}{unit} to {write(high)}{unit}"
            evidence = f"{measured.adjustment}{self.level} CI {limits}; {evidence}"
        return sentence(f"{effect.sentence(measured.estimate, write)} ({evidence})")
