# Robust covariances of models of `panel`. Each sandwich call stands beside the statsmodels
# arguments that mean the same; `groups` names columns of the data.

estimator <- function(call, cov_type, ...) {
  list(call = substitute(call), cov_type = cov_type, cov_kwds = if (...length()) list(...))
}

estimators <- list(
  estimator(vcovHC(m, type = "HC0"), "HC0"),
  estimator(vcovHC(m, type = "HC1"), "HC1"),
  estimator(vcovHC(m, type = "HC2"), "HC2"),
  estimator(vcovHC(m, type = "HC3"), "HC3"),
  estimator(vcovCL(m, cluster = ~firm, type = "HC1"), "cluster", groups = I("firm")),
  estimator(
    vcovCL(m, cluster = ~firm, type = "HC0", cadjust = FALSE),
    "cluster", groups = I("firm"), use_correction = FALSE
  ),
  estimator(
    vcovCL(m, cluster = ~ firm + year, type = "HC1", multi0 = FALSE),
    "cluster", groups = c("firm", "year")
  ),
  estimator(
    vcovCL(m, cluster = ~ firm + year, type = "HC0", cadjust = FALSE, multi0 = FALSE),
    "cluster", groups = c("firm", "year"), use_correction = FALSE
  ),
  estimator(NeweyWest(m, lag = 1, prewhite = FALSE), "HAC", maxlags = 1),
  estimator(NeweyWest(m, lag = 4, prewhite = FALSE), "HAC", maxlags = 4),
  estimator(NeweyWest(m, lag = 4, prewhite = FALSE, adjust = TRUE), "HAC", maxlags = 4, use_correction = TRUE),
  estimator(2.5 * summary(m)$cov.unscaled, "fixed scale", scale = 2.5)
)

robust_case <- function(formula, weights, estimator) {
  m <- eval(bquote(lm(.(str2lang(formula)), panel, weights = .(if (!is.null(weights)) as.name(weights)))))
  covariance <- eval(estimator$call, list(m = m), asNamespace("sandwich"))
  # lmtest cannot test against a model with no columns, so there car does.
  wald <- if (attr(terms(m), "intercept")) {
    lmtest::waldtest(update(m, . ~ 1), m, vcov = covariance, test = "F")
  } else {
    car::linearHypothesis(m, diag(m$rank), vcov. = covariance, test = "F")
  }
  tests <- function(df) lmtest::coeftest(m, vcov. = covariance, df = df)
  list(
    formula = formula, weights = weights, cov_type = estimator$cov_type, cov_kwds = estimator$cov_kwds,
    r_call = deparse1(estimator$call), terms = names(coef(m)), estimate = unname(coef(m)),
    covariance = unname(covariance), std_error = unname(tests(NULL)[, 2]),
    p_value_t = unname(tests(NULL)[, 4]), p_value_z = unname(tests(Inf)[, 4]),
    wald_f = wald$F[2], wald_df = wald$Df[2], df_residual = m$df.residual, wald_p = wald$`Pr(>F)`[2],
    coeftest_t = capture.output(tests(NULL)), coeftest_z = capture.output(tests(Inf))
  )
}

cases <- list()
for (formula in c("y ~ x1 + x2", "y ~ x1 + x2 + sector", "y ~ 0 + x1 + x2")) {
  for (weights in list(NULL, "w")) {
    cases <- c(cases, lapply(estimators, robust_case, formula = formula, weights = weights))
  }
}
write_cases("sandwich", cases, c("sandwich", "lmtest", "car"))
