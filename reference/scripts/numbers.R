# Vectors at the edges of R's number formatting, then random ones across magnitudes.

edges <- list(
  0, c(1, NA), c(0.5, NaN, Inf, -Inf), c(1e5, 1e-5), 100000, 123456, 99996, c(-99999.6, 1), 0.0001,
  c(0.15, 0.25, 0.35, 0.45, 0.55, 0.65), c(2.5, 3.5, -0.125), c(1e-99, 1e-100), c(1e99, -9.9996e99), 1e-300,
  c(1e15, 1), c(0.3, 1e-17), c(0.00009999, 0.0001, 0.001), c(1e-20, 1e-30), c(2.3e-16, 2.2e-16, 0.04)
)
set.seed(41)
random <- lapply(seq(-30, 30, by = 1.5), function(power) signif(rnorm(4) * 10^(power + rnorm(4)), 2:5 * 3 - 4))

cases <- list()
for (values in c(edges, random)) {
  for (digits in c(1, 4, 7)) {
    case <- list(values = I(values), digits = digits)
    cases <- c(cases, list(c(case, list(r = number_results(case)))))
  }
}
write_cases("numbers", cases)
