# One model or more for each form that R's printouts take. See results.R for the fields.

model <- function(id, data, formula, ..., others = NULL) {
  c(list(id = id, data = data, formula = formula, ...), if (length(others)) list(others = I(others)))
}
full <- "y ~ X1 + X2 + X3 + X4"

cases <- list(
  model("quartet1", "quartet1", "y ~ x1 + x2", others = "y ~ 1", new_rows = c(1, 5)),
  model("my_df", "my_df", full, new_rows = c(2, 40, 80)),
  model("my_df without X2", "my_df", "y ~ X1 + X3 + X4", others = full),
  model("null against full", "my_df", "y ~ 1", others = full),
  model("three nested", "mtcars", "mpg ~ wt", others = c("mpg ~ wt + hp", "mpg ~ wt * hp + factor(cyl)")),
  model("largest first", "mtcars", "mpg ~ wt + hp + qsec", others = c("mpg ~ wt + hp", "mpg ~ 1")),
  model("not nested", "mtcars", "mpg ~ wt", others = c("mpg ~ hp", "mpg ~ qsec + drat", "mpg ~ wt + hp")),
  model("ten nested", "my_df", "y ~ 1", others = sprintf("y ~ poly(X1, %d)", 1:9)),
  model("dot expanded", "my_df", "y ~ . - X3", others = "y ~ ."),
  model("factor", "mtcars", "mpg ~ wt + factor(cyl)", new_rows = c(3, 20, 31), level = 0.9),
  model("ordered factor", "mtcars", "mpg ~ ordered(gear) + scale(wt) + poly(hp, 2)", new_rows = c(1, 30)),
  model("no intercept", "mtcars", "mpg ~ 0 + wt + qsec", new_rows = c(4, 9)),
  model("no coefficients", "mtcars", "mpg ~ 0"),
  model("nothing estimable", "trial", "y ~ 0 + zero"),
  model("only the intercept estimable", "trial", "y ~ zero"),
  model("offset", "mtcars", "mpg ~ wt + offset(qsec)", others = "mpg ~ wt + qsec", new_rows = c(2, 8)),
  model("singular", "mtcars", "mpg ~ wt + I(2 * wt) + hp", new_rows = c(6, 7)),
  model("empty cell", "mtcars", "mpg ~ factor(cyl) * factor(gear) + wt"),
  model("weights", "panel", "y ~ x1 + sector", weights = "w", others = "y ~ x1 * sector", new_rows = c(1, 60)),
  model("zero weights", "trial", "y ~ dose + smoker", weights = "w", new_rows = c(1, 2)),
  model("zero weights listed", "trial", "y ~ dose", weights = "w", subset = "dose < 12"),
  model("subset", "mtcars", "mpg ~ wt", subset = "am == 1 & hp < 200"),
  model("one row missing", "trial", "y ~ 身長 + dose", new_rows = c(6, 7)),
  model("rows missing", "trial", "log(`net income`) ~ 身長 + `net income`:smoker"),
  model("five residual df", "mtcars", "mpg ~ wt", subset = "cyl == 6"),
  model("six residual df", "mtcars", "mpg ~ 0 + wt", subset = "cyl == 6"),
  model("one residual df", "mtcars", "mpg ~ wt + hp + qsec", subset = "gear == 5"),
  model("no residual df", "mtcars", "mpg ~ wt + hp + qsec + drat", subset = "gear == 5"),
  model("residuals wrapped", "my_df", "y ~ poly(X1, 3) + poly(X2, 3) + X3 + X4", subset = "X2 < 3"),
  model("zero response", "trial", "zero ~ dose"),
  model("wide names wrapped", "trial", "y ~ site * dose"),
  model(
    "long call", "mtcars",
    "mpg ~ cyl + disp + hp + drat + wt + qsec + vs + am + gear + carb + I(wt^2) + log(disp) + sqrt(hp)",
    subset = "hp > 60 & qsec < 22", weights = "gear", others = "mpg ~ wt"
  ),
  model("response in backticks", "trial", "`net income` ~ dose"),
  model("long response", "mtcars", "I(mpg + cyl + disp + hp + drat + qsec + vs + am + gear + carb + mpg^2 + 1) ~ wt"),
  model("no coefficients, rows missing", "trial", "身長 ~ 0 + zero"),
  model("huge", "my_df", "I(y * 1e9) ~ X1 + X3"),
  model("tiny", "my_df", "I(y / 1e9) ~ X1 + X3"),
  model("mixed scales", "my_df", "y ~ I(X1 * 1e6) + I(X2 / 1e4) + X3"),
  model("nothing significant", "my_df", "X1 ~ X3"),
  model("no stars", "my_df", full, signif_stars = FALSE, others = "y ~ X1"),
  model("level 0.999", "quartet1", "y ~ x1", level = 0.999),
  model("level 2/3", "quartet1", "y ~ x1", level = 2 / 3)
)
for (digits in c(1, 2, 3, 5, 6, 7, 10)) {
  cases <- c(cases, list(model(paste(digits, "digits"), "my_df", full, digits = digits, others = "y ~ X1 + X2")))
}
write_cases("models", lapply(cases, function(case) c(case, list(r = model_results(case, get(case$data))))))
