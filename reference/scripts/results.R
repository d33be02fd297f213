# What R prints and computes for one case. The recording and the live tests share these functions.
#
# A model's case has `data` (a name) and `formula`, and may have `weights`, `subset`, `digits`,
# `signif_stars`, `level`, `others` (formulas for a nested anova) and `new_rows` (to predict for).

options(width = 80, useFancyQuotes = TRUE)

# 17 significant digits identify a double. NA, NaN and Inf become strings.
to_json <- function(x) jsonlite::toJSON(x, auto_unbox = TRUE, digits = I(17), na = "string", null = "null")

printed <- function(x, ...) {
  options <- Filter(Negate(is.null), list(...))
  paste0(capture.output(do.call(print, c(list(x), options))), "\n", collapse = "")
}

fit_case <- function(case, data, formula = case$formula) {
  arguments <- unlist(c(formula, data = case$data, weights = case$weights, subset = case$subset))
  eval(as.call(c(quote(lm), lapply(arguments, str2lang))), setNames(list(data), case$data))
}

fit_models <- function(case, data) lapply(c(case$formula, case$others), fit_case, case = case, data = data)

# Each result is a text, if R prints one, and its numbers, with matrices read column by column.
model_results <- function(case, data, fits = fit_models(case, data)) suppressWarnings({
  m <- fits[[1]]
  level <- case$level %||% 0.95
  flat <- function(...) lapply(list(...), function(x) I(as.double(unlist(x))))
  table_result <- function(x) {
    list(text = printed(x, digits = case$digits, signif.stars = case$signif_stars), numbers = flat(table = x))
  }

  s <- summary(m)
  coefficients <- matrix(NA_real_, length(coef(m)), 4)
  coefficients[!s$aliased, ] <- s$coefficients
  f <- s$fstatistic %||% c(NaN, 1, 1)
  results <- list(
    summary = list(
      text = printed(s, digits = case$digits, signif.stars = case$signif_stars),
      numbers = flat(
        residuals = if (m$df.residual %in% 1:5) s$residuals else quantile(s$residuals),
        coefficients = coefficients, sigma = s$sigma,
        r_squared = if (is.null(s$fstatistic)) NaN else s$r.squared,
        adj_r_squared = if (is.null(s$fstatistic)) NaN else s$adj.r.squared,
        f_statistic = f[1], f_p_value = pf(f[1], f[2], f[3], lower.tail = FALSE)
      )
    ),
    anova = table_result(anova(m)),
    confint = local({
      limits <- confint(m, level = level)
      list(text = printed(limits, digits = case$digits), numbers = flat(limits = limits))
    })
  )
  if (length(fits) > 1 && all(vapply(fits, function(x) identical(names(x$residuals), names(m$residuals)), NA))) {
    results$nested <- table_result(do.call(anova, fits))
  }
  if (length(case$new_rows)) {
    new <- data[unlist(case$new_rows), ]
    predicted <- function(interval) predict(m, new, interval = interval, level = level)
    # R refuses a level that the fit has not seen.
    results$predict <- tryCatch(
      list(numbers = flat(confidence = predicted("confidence"), prediction = predicted("prediction"))),
      error = function(error) NULL
    )
    # R leaves rows of weight 0 out of the last three.
    results$augment <- list(numbers = flat(
      fitted = fitted(m), residual = residuals(m), leverage = hatvalues(m),
      standardised_residual = rstandard(m), cooks_distance = cooks.distance(m)
    ))
    results$glance <- list(numbers = flat(log_likelihood = logLik(m), aic = AIC(m), bic = BIC(m), n = nobs(m)))
  }
  results
})

# A case of number formatting has `values` (null for NA) and `digits`.
number_results <- function(case) {
  x <- vapply(case$values, function(value) as.double(value %||% NA), 0)
  digits <- case$digits
  lapply(list(
    format = format(x, digits = digits),
    round = round(x, digits),
    zapsmall = zapsmall(x, digits),
    formatC = vapply(x[!is.na(x)], formatC, "", digits = digits),
    p_values = format.pval(abs(x[which(abs(x) <= 1)]), digits = digits)
  ), I)
}
