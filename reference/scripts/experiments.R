# Contrasts, adjustments, proportional means and effect sizes for `seedlings`, from emmeans, mvtnorm and effectsize.
# Each answer stands beside the call of lmcheck that must give it, with that call's arguments.

suppressMessages(library(emmeans))
set.seed(1)  # pmvt integrates by simulation
sprouts <- transform(read.csv("data/seedlings.csv"), dose = factor(tray %% 5))

columns_of <- function(x, ...) {
  table <- as.data.frame(summary(x, infer = TRUE, ...))
  at <- which(names(table) == "SE")
  list(
    estimate = I(table[[at - 1]]), std_error = I(table[[at]]),
    conf_low = I(table[[at + 2]]), conf_high = I(table[[at + 3]]), p_value = I(table$p.value)
  )
}

# The chance that the largest |t| is beyond each one's, and the bound on its error.
dunnett_of <- function(x) {
  table <- summary(x, adjust = "none")
  correlation <- cov2cor(vcov(x))
  within <- lapply(abs(table$t.ratio), function(t) mvtnorm::pmvt(
    rep(-t, nrow(table)), rep(t, nrow(table)), df = table$df[1], corr = correlation,
    algorithm = mvtnorm::GenzBretz(maxpts = 1e6, abseps = 2e-6)
  ))
  list(
    estimate = I(table$estimate), std_error = I(table$SE),
    p_value = I(1 - unlist(within)), p_error = max(sapply(within, attr, "error"))
  )
}

experiment_case <- function(formula, weights = NULL, cov_type = "nonrobust") {
  m <- eval(bquote(lm(.(as.formula(formula)), sprouts, weights = .(if (!is.null(weights)) as.name(weights)))))
  covariance <- if (cov_type == "nonrobust") vcov(m) else sandwich::vcovHC(m, cov_type)
  means <- function(...) suppressMessages(emmeans(m, ..., vcov. = covariance))
  answer <- function(call, columns, ...) list(call = call, arguments = list(...), columns = columns)
  own <- list(any = c(-1, 0.25, 0.25, 0.25, 0.25), mean = c(0.5, 0.5, 0, 0, 0))
  chosen <- list(dose = c("0", "1", "3"))
  answers <- list(
    answer("pairwise", dunnett_of(contrast(means("feed"), "trt.vs.ctrl", ref = 2)), factor = "feed", control = "control"),
    answer("pairwise", dunnett_of(contrast(means("dose"), "trt.vs.ctrl")), factor = "dose", control = "0"),
    answer("pairwise", columns_of(pairs(means("dose")), adjust = "sidak"), factor = "dose", adjust = "sidak"),
    answer(
      "pairwise", columns_of(pairs(means("feed", by = "water")), adjust = "fdr"),
      factor = "feed", by = "water", adjust = "fdr"
    ),
    answer(
      "pairwise", columns_of(eff_size(means("feed"), sigma(m), df.residual(m)), adjust = "none")[1:4],
      factor = "feed", adjust = "none", standardised = TRUE
    ),
    answer("contrast", columns_of(contrast(means("dose"), "poly")), factor = "dose", contrasts = "poly"),
    answer(
      "contrast", columns_of(contrast(means("dose", by = "water"), own), adjust = "holm"),
      factor = "dose", contrasts = own, by = "water", adjust = "holm"
    ),
    answer(
      "contrast", columns_of(contrast(means(c("feed", "water")), interaction = c("consec", "pairwise")), adjust = "none"),
      factor = c("feed", "water"), contrasts = c("consecutive", "pairwise")
    ),
    answer(
      "marginal_means", columns_of(means("feed", weights = "proportional"))[1:4],
      factor = "feed", average = "proportional"
    ),
    answer(
      "pairwise", columns_of(pairs(means("water", weights = "proportional", at = chosen))),
      factor = "water", average = "proportional", at = chosen
    )
  )
  sizes <- lapply(1:3, function(type) {
    summed <- update(m, contrasts = list(feed = "contr.sum", water = "contr.sum", dose = "contr.sum"))
    table <- if (type == 1) anova(m) else car::Anova(summed, type = type)
    eta <- suppressMessages(effectsize::eta_squared(table, ci = 0.9, alternative = "two.sided"))
    omega <- suppressMessages(effectsize::omega_squared(table, ci = NULL))
    list(
      terms = eta$Parameter, partial_eta_squared = eta$Eta2_partial, conf_low = eta$CI_low,
      conf_high = eta$CI_high, partial_omega_squared = omega$Omega2_partial
    )
  })
  list(formula = formula, weights = weights, cov_type = cov_type, answers = answers, sizes = sizes)
}

cases <- list(
  experiment_case("height ~ feed * water + dose"),
  experiment_case("height ~ feed * water + dose * start", "light"),
  experiment_case("height ~ feed * water + dose + start", cov_type = "HC3")
)
cases[[1]]$polynomials <- lapply(2:12, function(count) unname(as.list(emmeans:::poly.emmc(seq_len(count)))))
write_cases("experiments", cases, c("emmeans", "mvtnorm", "effectsize"))
