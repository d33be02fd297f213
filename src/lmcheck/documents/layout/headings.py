"""What programs call each number: the one table of headings and labels.

A pattern is matched against the whole of a heading, in lower case and with only its letters and digits.
A role that is the name of a statistic in the catalogue means that statistic.
"""

import re
from functools import lru_cache

_R2 = r"(r2|rsq(uared?|r)?)"
_ADJ = r"adj(usted)?"
_ERROR = r"((std?|stand(ard)?)(err(or)?s?|dev)|se)"
_LEVEL = r"(\d{2,3})?"
_INTERVAL = r"(cis?|conf(idence)?(int(erval)?s?|limits))"
_TYPE = r"(type(i{1,3}|[123])|seq|adj|partial)?"

# Over a column of names.
_STUBS = {
    "term": r"terms?|parameters?|parm|variables?|var|names?|predictors?|effects?|index|unnamed0|rownames?"
    r"|source(ofvariation)?|characteristic|regressors?|covariates?|cases",
    "model": r"model",
    "label": r"(variable)?label",
    "level": r"level1?",
    "dependent": r"dependent",
    "observation": r"observation",
    "remark": r"biased|crit|eform|alpha|parmseq",
}
# Over a column of numbers, one for each coefficient or term.
_COLUMNS = {
    "estimate": r"(parameter)?estimates?|est|(unstandardi[sz]ed)?(coeff?(icient)?s?|b)|params?|value"
    r"|unstandardi[sz]ed",
    "standardised_estimate": r"beta|β|(std|stand(ardi[sz]ed)?)(beta|coef(ficients?)?(beta)?|est(imate)?)"
    r"|standardi[sz]ed",
    "std_error": rf"(robust)?(hc[0-3])?{_ERROR}|bse|secoef|seb|error",
    "t_value": r"[tz](val(ues?)?|stat(istics?)?|ratio|score)?|stat(istic)?|(tforh0)?parameter0",
    "p_value": r"p(val(ue)?s?)?|(p|pr|prob)[tz]|sigt?|prob(ability)?|p2tail(ed)?",
    "conf_low": rf"(conf|ci)low(er)?|{_LEVEL}(ci)?lower{_LEVEL}(cl|ci|bound|limit)?|l[lb]|lcl|min\d\d"
    r"|\d{2,3}conf",
    "conf_high": rf"(conf|ci)(high|upper)|{_LEVEL}(ci)?upper{_LEVEL}(cl|ci|bound|limit)?|u[lb]|ucl|max\d\d"
    r"|interval",
    "variance_inflation": r"vif|varianceinflation|inflation",
    "tolerance": r"tolerance",
    "zero_order_correlation": r"zeroorder",
    "partial_correlation": r"partial",
    "part_correlation": r"part|semipartial",
    "stars": r"stars?|signif(icance)?",
    "df": r"df|dof|degreesoffreedom|dfdiff",
    "sum_of_squares": rf"{_TYPE}(ss|sumsq|sums?ofsq(uares)?)|squares|ssdiff",
    "mean_square": r"(adj|seq)?(ms|meansq(uares?)?)|square",
}
# Known so that their parts are not mistaken for other headings.
_OTHER = {"other": r"betain|.*change", "df1": r"df1", "df2": r"df2"}
# Over a column of numbers, one for each row of the data.
_BY_ROW = {"fitted": r"predicted.+", "residual": r"residuals", "scaled_residual": r"standardresiduals"}
# Over two or three columns at once.
GROUPS = {
    "limits": ("conf_low", "conf_high"),
    "unstandardised": ("estimate", "std_error"),
    "collinearity": ("tolerance", "variance_inflation"),
    "correlations": ("zero_order_correlation", "partial_correlation", "part_correlation"),
}
_GROUPS = {
    "limits": rf"{_LEVEL}{_INTERVAL}(forb)?{_LEVEL}",
    "unstandardised": r"unstandardi[sz]edcoefficients",
    "collinearity": r"collinearitystatistics",
    "correlations": r"correlations",
}
# Beside or over one number of the whole model.
_LABELS = {
    "n": r"n|(n|no|num|number)?(of)?(included|valid)?(obs|observations|cases)(used|orsumwgts)?|samplesize",
    "n_read": r"numberofobservationsread",
    "n_missing": r"numberofobservationswithmissingvalues|missingorincompleteobservationsdropped",
    "df_model": r"dfm(odel)?|modeldf",
    "df_residual": r"dfr(esid(uals?)?)?|(res(idual)?|error)(df|degreesoffreedom)",
    "t_df": r"df(of|for)(the)?t?tests",
    "r_squared": rf"(multiple)?{_R2}(uncentered|fullmodel)?",
    "adj_r_squared": rf"{_ADJ}{_R2}(uncentered|fullmodel)?|{_R2}{_ADJ}|r2a",
    "multiple_r": r"(multiple)?r",
    "predicted_r_squared": rf"{_R2}pred|pred(icted)?{_R2}",
    "press": r"press",
    "sigma": rf"s|sigmae?|rootmse|rootmeansquared?error|res(id(ual)?)?({_ERROR}|sd)|residualstandarddeviation"
    rf"|({_ERROR}?of)?the(estimate|regression)|{_ERROR}of(regression|estimate)",
    "rmse": r"rmse",
    "mse": r"mse",
    "residual_ms": r"scale",
    "residual_ss": r"rss|ssr|sse|deviance|sumsquaredresid|residualsumofsquares",
    "f_statistic": r"f(stat(istics?)?|value|ratio|test)?(vsconstantmodel)?",
    "f_p_value": r"(p|pr|prob|pvalue|sig(nif(icance)?)?)f(stat(istic)?)?",
    "log_likelihood": r"loglik(elihood)?",
    "aic": r"aic|akaike(inf(o|ormation)?)?crit(erion)?",
    "bic": r"bic|sbc|schwarzcriterion|bayesianinfcrit",
    "hannan_quinn": r"hannanquinn(criter(ion)?)?",
    "response_mean": r"dep(endent)?mean|mean(of)?(dependentvar(iable)?|depvar|response)",
    "response_sd": r"sddependentvar",
    "coefficient_of_variation": r"coeffvar|cv",
    "durbin_watson": r"durbinwatson(stat(istic)?|d)?",
    "omnibus": r"omnibus",
    "omnibus_p_value": r"probomnibus",
    "jarque_bera": r"jarquebera(jb)?",
    "jarque_bera_p_value": r"probjb",
    "skew": r"skew",
    "kurtosis": r"kurtosis",
    "condition_number": r"cond(ition)?no",
    "residual_quartiles": r"min|[13]q|(1st|3rd)qu|median|max",
    "within_r_squared": rf"within{_R2}?|{_R2}within|(multiple)?{_R2}projmodel",
    "adj_within_r_squared": rf"{_R2}within{_ADJ}|within{_ADJ}{_R2}"
    rf"|{_ADJ}(within{_R2}|{_R2}(projmodel|within))",
    "between_r_squared": rf"between{_R2}?|{_R2}between",
    "overall_r_squared": rf"overall{_R2}?|{_R2}overall",
    "effects_sd": r"sigmau",
    "effects_share": r"rho",
    "effects_correlation": r"corruixb",
    "n_groups": r"(number|no)of(groups|categories)|entities",
    "mean_group_size": r"avg(obs)?",
    "n_clusters": r"(n|num|numberof)clust(ers)?",
    "r_squared_change": rf"(changestatistics)?{_R2}change",
    "f_change": r"fchange",
    "f_change_p_value": r"sigfchange",
}
# Of a model that is not fitted by least squares.
_FOREIGN = {
    "foreign": r"oddsratio|hazratio|irr|exp(b|coef)|(wald|lr)?chi(sq(uare)?|2)|(pr|prob)chi(sq|2)?|wald"
    rf"|pseudo{_R2}|resid(ual)?dev(iance)?|nulldeviance|llnull"
}
STUBS, LABELS, BY_ROW = frozenset(_STUBS), frozenset(_LABELS), tuple(_BY_ROW)

_ROLES = re.compile(
    "|".join(
        f"(?P<{role}>{pattern})"
        for role, pattern in (_STUBS | _GROUPS | _COLUMNS | _LABELS | _FOREIGN | _OTHER | _BY_ROW).items()
    )
)
_QUANTILE = re.compile(r"(?:CI)?\[?\d{0,2}[.,]?\d{1,4} ?%\]?|CI\d\d?\.\d|\[0?\.\d{1,5}|0?\.\d{1,5}\]")
# In t(28), in arm's coef.se, and in Coefficient (β)
_IDLE = re.compile(r"(?<=^t) ?\(\d+\)$|^coef\.(?=est$|se$)|(?<=\w) \((?:[βbB]|SE)\)$")
_SOURCES = re.compile(
    r"(?P<model>(corrected)?model|regression)|(?P<residual>residuals?(error)?|error)"
    r"|(?P<total>(c|corrected|uncorrected)?total(corr)?)"
)
_PAIR = re.compile(r"([^(\[±]+?) ?[(\[±] ?([^()\[\]]+)[)\]]?")


def key(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower().replace("²", "2"))


@lru_cache(maxsize=8192)
def role_of(heading: str) -> str | None:
    if len(heading) > 80:
        return None
    if _QUANTILE.fullmatch(heading):
        return "conf_low" if _share(heading) < 0.5 else "conf_high"
    if roles_under(heading):
        return "pair"
    found = _ROLES.fullmatch(key(_IDLE.sub("", heading)))
    return found.lastgroup if found else None


def roles_under(heading: str) -> tuple[str | None, ...]:
    """Those of a column whose cells hold an estimate and more, as under ``b (SE)`` or ``β [95% CI]``."""
    parts = _PAIR.fullmatch(heading)
    if not parts or role_of(parts[1]) not in ("estimate", "standardised_estimate"):
        return ()
    second = role_of(parts[2])
    return ("estimate", *GROUPS.get(second, [second])) if second in ("std_error", "limits") else ()


def source_of(label: str) -> str | None:
    """Which part of the variation a row of an analysis of variance is for: model, residual or total."""
    found = _SOURCES.fullmatch(key(label))
    return found.lastgroup if found else None


def level_of(heading: str) -> float | None:
    """From a limit's heading: ``[0.025``, ``97.5 %``, ``[95% Conf.`` or ``Lower 95% CL``."""
    if not re.search(r"\d", heading):
        return None
    share = _share(heading)
    level = abs(1 - 2 * share) if _QUANTILE.fullmatch(heading) or share < 0.5 else share
    return round(level, 10) if 0 < level < 1 else None


def _share(heading: str) -> float:
    numbers = re.findall(r"\d*[.,]?\d+(?= ?%)", heading) or re.findall(r"\d*[.,]?\d+", heading)
    number = float(numbers[-1].replace(",", "."))
    return number / 100 if "%" in heading or number >= 1 else number
