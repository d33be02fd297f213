"""Stata's commands, by what they do to the data. Capitals mark the shortest abbreviation."""

import re
from collections.abc import Callable, Sequence

from lmcheck.documents.steps.stata import (
    combining,
    egen,
    files,
    indicators,
    names,
    observations,
    recoding,
    reshaping,
    strings,
    variables,
)
from lmcheck.documents.steps.stata.commands import Command, abbreviations, read_command, spells
from lmcheck.documents.steps.stata.estimation import LEAST_SQUARES
from lmcheck.documents.steps.stata.macros import UNTOLD
from lmcheck.documents.steps.stata.workspace import Workspace
from lmcheck.errors import InputError

Handler = Callable[[Workspace, Command], None]

_FOLLOWED: dict[str, Handler] = {
    "Use sysuse webuse bcuse": files.use,
    "import insheet": files.import_file,
    "infile": files.infile,
    "SAve saveold": files.save,
    "clear": files.clear,
    "preserve": files.preserve,
    "restore": files.restore,
    "APpend": combining.append,
    "MERge": combining.merge,
    "joinby": combining.join,
    "Generate": variables.generate,
    "replace": variables.replace_values,
    "egen gegen": egen.egen,
    "clonevar": names.clone,
    "recode": recoding.recode,
    "xtile": recoding.quantile_groups,
    "winsor": recoding.winsorise_by_count,
    "winsor2": recoding.winsorise,
    "ENcode": strings.encode,
    "DECode": strings.decode,
    "destring tostring": strings.convert,
    "mvdecode mvencode": recoding.missing_codes,
    "split": strings.split,
    "mkspline": recoding.spline,
    "mark markout": variables.mark,
    "recast": variables.recast,
    "REName": names.rename,
    "order": names.order,
    "LAbel": names.label,
    "char": names.characteristic,
    "TAbulate": indicators.tabulate,
    "xi": indicators.xi,
    "keep drop": observations.keep_or_drop,
    "SOrt": observations.sort,
    "gsort": observations.signed_sort,
    "xtset tsset": observations.set_panel,
    "duplicates": observations.duplicates,
    "expand": observations.expand,
    "SEt": observations.setting,
    "SUmmarize": observations.summarize,
    "COUnt": observations.count,
    "collapse gcollapse": reshaping.collapse,
    "_pctile": observations.percentiles,
    "contract": reshaping.contract,
    "reshape": reshaping.reshape,
}
HANDLERS = {
    spelling.lower(): handler for spellings, handler in _FOLLOWED.items() for spelling in spellings.split()
}

# These leave even r() alone.
_SILENT = """
DIsplay cd chdir pwd LOG cmdlog version MATrix FORMat NOTEs More PAUse sleep mkdir rmdir erase rm ls dir copy
which ssc net adopath sysdir findit search Help type file timer ASsert CONFirm RETurn ERETurn SRETurn compress
about cls discard PRogram postfile post postclose EDit BRowse List shell putexcel putdocx putpdf translate
CONStraint doedit man view shellout winexec ado personal here numlabel svyset tic toc beep Query
"""
# These describe, test, draw or export. At most they add variables, which the data are then found to lack.
_DESCRIPTIONS = """
Describe codebook INSpect lookfor isid distinct unique misstable mdesc tab1 tab2 tabi tabstat table tablist
fre CORrelate pwcorr pcorr spearman ktau ttest ttesti prtest sdtest ranksum signrank median kwallis ONEway ci
ameans centile sktest swilk sfrancia xtsum xttab XTDEScribe tsreport corrgram ac pac wntestq dfuller dfgls
pperron varsoc vargranger vecrank xtunitroot alpha power stem ladder
GRaph TWoway SCatter line HISTogram kdensity lowess lpoly tsline xtline qnorm pnorm rvfplot rvpplot avplot
avplots lvr2plot cprplot acprplot binscatter coefplot marginsplot rdplot cmogram grc1leg spmap gladder dotplot
TEst testparm testnl lincom nlcom margins mfx contrast pwcompare estat vif hettest ovtest imtest linktest
hausman lrtest dwstat bgodfrey xttest0 xttest1 xttest2 xttest3 xtserial xtcsd xtoverid boottest fitstat
listcoef dfbeta outreg outreg2 esttab estout estadd estpost etable dtable collect logout export OUtsheet
OUTFile texsave tabout frmttable mat2txt listtex iebaltab
biplot sts stci stsum stphplot ciplot means pstest psgraph arimasoc varstable varlmar irf panelview
collin whitetst durbina archlm heatplot cibar tabplot catplot labelbook vioplot robvar ttable2
"""
_OTHER_ESTIMATORS = """
LOGIt logistic PROBit dprobit OLOGit OPROBit MLOGit mprobit clogit cloglog biprobit poisson nbreg zip zinb glm
TOBit intreg truncreg heckman treatreg etregress ivregress ivreg ivreg2 ivreghdfe ivprobit ivtobit xtivreg
xtivreg2 qreg sqreg bsqreg iqreg rreg nl gmm ml sureg reg3 mvreg cnsreg prais arima arch var vec mixed xtmixed
melogit xtlogit xtprobit xtpoisson xtnbreg xttobit xtgee xtgls xtpcse xtscc xtregar xtabond xtabond2 xtdpd
xtdpdsys ppml ppmlhdfe stcox streg sem gsem teffects rdrobust svy mean proportion ratio total pca factor suest
psmatch2 nnmatch lasso didregress xtdidregress fracreg betareg manova
boxcox nlogit xtmlogit xtologit meglm mepoisson hetprobit ivlogit csdid ardl xthtaylor
"""
_OF_MACROS = (
    "LOCal GLobal MAcro SCAlar tempvar tempname tempfile args tokenize gettoken unab ds levelsof predict"
)
OTHER_ESTIMATORS = abbreviations(_OTHER_ESTIMATORS)
OF_MACROS = tuple(_OF_MACROS.lower().split())
SILENT = abbreviations(_SILENT)
DESCRIPTIONS = abbreviations(_DESCRIPTIONS)
ESTIMATORS = frozenset([*LEAST_SQUARES, *OTHER_ESTIMATORS.values()])
LEAVE_ALL = frozenset(SILENT.values())
LEAVE_THE_DATA = LEAVE_ALL.union(DESCRIPTIONS.values())
PRINT_NUMBERS = frozenset([*DESCRIPTIONS.values(), *ESTIMATORS, "summarize", "tabulate", "list", "matrix"])
_OF_CONTROL = ("do", "run", "exit", "continue", "syntax", "include", "end", "estimates", "eststo")
_KNOWN = frozenset([*LEAVE_THE_DATA, *HANDLERS, *OF_MACROS, *_OF_CONTROL])
_OTHERS = "FORValues ESTimates REGress ANova Exit"
_VERBS = SILENT | DESCRIPTIONS | OTHER_ESTIMATORS | abbreviations(" ".join([*_FOLLOWED, _OF_MACROS, _OTHERS]))

_MAKE_ONE = ("generate", "egen", "gegen", "clonevar", "xtile", "predict", "mark")
_CHANGE_LISTED = ("replace", "recode", "destring", "tostring", "mvdecode", "mvencode", "winsor2")
_CHANGE_NO_VALUE = (
    "label",
    "char",
    "order",
    "summarize",
    "count",
    "tabulate",
    "xi",
    "encode",
    "decode",
    "scalar",
    "split",
    "mkspline",
    "winsor",
)


def command_of(text: str) -> Command:
    """With its verb in full. ``asdoc`` only copies the output of the command after it."""
    command = read_command(text.strip().removeprefix("asdoc "))
    command.verb = _VERBS.get(command.verb, command.verb)
    return command


def keeps_results(command: Command) -> bool:
    """Whether it is known to fit no model, and to leave the results of the last."""
    action = command.arguments.partition(" ")[0]
    is_restored = command.verb == "estimates" and (
        spells(action, "RESTore") or action in ("use", "replay", "for")
    )
    is_posted = command.has("post") or command.verb in ("estpost", "run", "include")
    is_rewritten = command.verb == "ereturn" and not spells(action, "LIst")
    return command.verb in _KNOWN and not (is_restored or is_posted or is_rewritten)


def tabulates_fits(command: Command) -> bool:
    is_table = command.verb == "estimates" and spells(command.arguments.partition(" ")[0], "TABle")
    return is_table or command.verb in ("esttab", "estout")


def touched(workspace: Workspace, command: Command) -> Sequence[str] | None:
    """The variables that a command may make or change. None if it may be any, or the rows."""
    target = re.split(r"[=(]", command.arguments)[0]
    if command.verb in _MAKE_ONE:
        return [name for name in target.partition(":")[0].split()[-1:] if UNTOLD not in name]
    if command.verb in _CHANGE_NO_VALUE or (command.verb in _CHANGE_LISTED and command.has("Generate")):
        return [name for name in (command.option("Generate") or "").split() if UNTOLD not in name]
    if command.verb not in _CHANGE_LISTED or UNTOLD in target:
        return None
    try:
        return workspace.variables(target)
    except InputError:
        return target.split() if re.fullmatch(r"\s*[^\W\d]\w*\s*", target) else None
