# Models of `panel` with fixest's i(). `lagged` is missing in the first year, which is still the reference.

events <- transform(
  panel,
  treated = as.numeric(firm %% 2 == 0), size = firm %% 3, lagged = ifelse(year > min(year), x1, NA)
)
indicator_case <- function(right, subset = NULL) {
  data <- if (is.null(subset)) events else events[eval(str2lang(subset), events), ]
  formula <- paste("y ~", right)
  m <- suppressMessages(fixest::feols(as.formula(formula), data, vcov = "iid", fixef.tol = 1e-11, notes = FALSE))
  rows <- tail(fixest::obs(m), 9)
  list(
    formula = formula, subset = subset, terms = I(names(coef(m))),
    estimate = I(unname(coef(m))), std_error = I(unname(fixest::se(m))),
    rows = I(as.integer(rownames(data))[rows]), fitted = I(unname(tail(fitted(m), 9)))
  )
}

cases <- lapply(c(
  "i(sector)", "0 + i(sector)", "0 + i(sector) + i(year)", "0 + i(sector, x1) + i(size)",
  "x1 + i(year) | firm", "i(year, 2014)", "i(year, ref = '2014')", "0 + i(year, ref = 2014)",
  "i(year, ref = c(2011, 2015, 1990))", "i(year, keep = 2013:2015)", "i(size, keep = 0:2)",
  "i(sector, ref = 'ene')", "i(sector, keep = '@y$')", "i(x1 > 10)", "i(year / 4)", "i(size * 1e5, ref = 1e5)",
  "i(sector, x1)", "x1 + i(sector, x1, ref = TRUE)", "i(year, treated, 2014) | firm + year",
  "i(year - 2015, treated, ref = c(-1, -4)) + x2 | firm + year", "i(sector, log(w), keep = 'energy')",
  "i(year, firm > 7, ref = 2012) | firm + year", "i(size, sector)", "0 + i(size, sector)", "i(year, i.size) | firm",
  "i(year, i.size, ref = 2011, ref2 = 0) | firm + year", "i(size, factor(year), keep = 1:2, keep2 = 2013:2014)",
  "i(year, ref = 2014):treated | firm + year", "x1 * i(size, ref = 1)", "x2 + x1:x2 + i(size)", "0 + i(size, ref = 1) + i(sector)", "0 + i(size, ref = 1):x1 + i(sector)", "lagged + i(year)"
), indicator_case)
cases <- c(cases, list(
  indicator_case("i(year)", "year > 2012"),
  indicator_case("i(year, i.size)", "year != 2013 | size != 1")
))
write_cases("indicators", cases, "fixest")
