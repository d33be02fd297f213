# Models of `panel` with absorbed effects, from fixest. Each `vcov` stands beside lmcheck's arguments for it.
# `rows` leaves the panel unbalanced, with a year whose one row leaves a firm with one row in its turn.

rows <- "(firm * year) %% 7 != 3 & (firm > 1 | year > max(year) - 2) & (year < max(year) | firm == 1)"
errors <- list(
  list(vcov = "iid", cov_type = "nonrobust"),
  list(vcov = "hetero", cov_type = "HC1"),
  list(vcov = ~firm, cov_type = "cluster", groups = I("firm")),
  list(vcov = ~year, cov_type = "cluster", groups = I("year")),
  list(vcov = ~ firm + year, cov_type = "cluster", groups = c("firm", "year"))
)

fixest_case <- function(formula, weights, subset, errors) {
  data <- if (is.null(subset)) panel else panel[eval(str2lang(subset), panel), ]
  m <- fixest::feols(
    as.formula(formula), data,
    weights = if (is.null(weights)) rep(1, nrow(data)) else data[[weights]], fixef.tol = 1e-11, notes = FALSE
  )
  # fixest counts the effects exactly only when asked to, and then miscounts those nested in clusters.
  ssc <- fixest::ssc(K.exact = is.character(errors$vcov))
  table <- summary(m, vcov = errors$vcov, ssc = ssc, vcov_fix = FALSE)$coeftable
  list(
    formula = formula, weights = weights, subset = subset, cov_type = errors$cov_type, groups = errors$groups,
    estimate = I(unname(table[, 1])), std_error = I(unname(table[, 2])), p_value = I(unname(table[, 4])),
    n = nobs(m), r_squared = unname(fixest::r2(m, "r2")), within_r_squared = unname(fixest::r2(m, "wr2"))
  )
}

cases <- list()
for (formula in c("y ~ x1 + x2 | firm", "y ~ x1 + x2 | firm + year", "y ~ x1 * x2 | firm + sector^year")) {
  for (subset in list(NULL, rows)) {
    weights <- if (!is.null(subset)) "w"
    cases <- c(cases, lapply(errors, fixest_case, formula = formula, weights = weights, subset = subset))
  }
}
write_cases("fixest", cases, "fixest")

# With `sector^year`, the rows fall into sets that share no level.
fixef_case <- function(formula, weights = NULL) {
  data <- panel[(panel$firm * panel$year) %% 7 != 3, ]
  m <- fixest::feols(
    as.formula(formula), data,
    weights = if (is.null(weights)) rep(1, nrow(data)) else data[[weights]], fixef.tol = 1e-11, notes = FALSE
  )
  effects <- lapply(fixest::fixef(m, fixef.tol = 1e-11), as.list)
  list(formula = formula, weights = weights, effects = effects)
}
write_cases("fixef", list(
  fixef_case("y ~ x1 + x2 | firm"), fixef_case("y ~ x1 + offset(x2) | sector", "w"),
  fixef_case("y ~ x1 + x2 | firm + year", "w"), fixef_case("y ~ x1 | year + firm"),
  fixef_case("y ~ x1 | firm + sector^year")
), "fixest")
