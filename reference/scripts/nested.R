# Type III tests of nested designs in which some levels are absent, as Wald tests of emmeans' contrasts.
# In `panel`, each firm is in one sector. `half` is nested in the firms, and `era` is crossed with them.

nested <- transform(
  panel,
  firm = paste0("f", firm), half = paste0(firm, year > 2013 + firm %% 3), era = ifelse(year > 2014, "late", "early"),
  place = paste0("p", ave(firm, sector, FUN = function(firms) match(firms, unique(firms))))
)[panel$firm != 15 & (panel$firm * panel$year) %% 11 != 3, ]

nested_case <- function(formula, term) {
  m <- lm(as.formula(formula), nested)
  factors <- strsplit(term, ":")[[1]]
  means <- suppressMessages(emmeans::emmeans(m, factors, data = nested))
  rows <- emmeans::contrast(means, interaction = "consec")
  f <- drop(predict(rows) %*% solve(vcov(rows), predict(rows)))
  list(formula = formula, term = term, df = nrow(vcov(rows)), f = f / nrow(vcov(rows)))
}
write_cases("nested", list(
  nested_case("y ~ sector / firm", "sector"),
  nested_case("y ~ sector / place", "sector"),
  nested_case("y ~ x1 + sector + firm %in% sector", "sector"),
  nested_case("y ~ (sector / place) * era", "sector"),
  nested_case("y ~ (sector / firm) * era", "era"),
  nested_case("y ~ (sector / firm) * era", "sector:era"),
  nested_case("y ~ sector / firm / half", "sector")
), "emmeans")
