# The data sets, written to data/ with every digit of every double.

exact_text <- function(x) {
  short <- sprintf("%.15g", x)
  text <- ifelse(is.na(x), NA, short)
  long <- which(as.numeric(text) != x)
  replace(text, long, sprintf("%.17g", x[long]))
}

write_data <- function(name) {
  frame <- get(name)
  quoted <- which(vapply(frame, function(x) is.character(x) || is.factor(x), NA))
  frame[] <- lapply(frame, function(x) if (is.double(x)) exact_text(x) else x)
  write.csv(frame, file.path("data", paste0(name, ".csv")), quote = quoted, na = "", row.names = FALSE)
}

set.seed(15)
quartet1 <- with(datasets::anscombe, data.frame(y = y1, x1 = x1, x2 = sqrt(y1) + rnorm(11)))

set.seed(5)
my_df <- local({
  n <- 80
  X1 <- rnorm(n, 5, 8)
  X2 <- runif(n, 0, 20)
  X3 <- rchisq(n, 50)
  X4 <- rpois(n, 10)
  y <- 1 + 0.75 * X1 - 1.2 * X2 + 1.8 * X4 + rnorm(n, 0, 2.25)
  data.frame(y, X1, X2, X3, X4)
})

mtcars <- data.frame(model = rownames(datasets::mtcars), datasets::mtcars, row.names = NULL)

# Errors are heteroskedastic, and correlated within firms, within years and along the rows.
set.seed(25)
panel <- local({
  firm <- rep(1:15, each = 8)
  year <- rep(2011:2018, times = 15)
  sector <- c("retail", "energy", "transport")[firm %% 3 + 1]
  x1 <- rnorm(120, 10, 2) + rnorm(15)[firm]
  x2 <- rexp(120) + rnorm(8, 0, 0.5)[year - 2010]
  w <- round(runif(120, 0.5, 4), 2)
  noise <- as.numeric(filter(rnorm(120, 0, x1 / 8), 0.4, "recursive"))
  y <- 3 + 0.6 * x1 - 0.9 * x2 + (sector == "retail") + rnorm(15)[firm] + rnorm(8)[year - 2010] + noise
  data.frame(firm, year, sector, y, x1, x2, w)
})

# Missing values, zero weights, a constant, and names that are wide, long or need backticks.
set.seed(31)
trial <- local({
  n <- 30
  dose <- round(runif(n, 1, 40), 1)
  height <- round(rnorm(n, 170, 9), 1)
  site <- sample(c("東京", "Zürich", "a clinic whose name is long enough to wrap the table"), n, TRUE)
  data.frame(
    y = round(20 + 0.4 * dose + 3 * (site == "東京") + rnorm(n, 0, 3), 3), dose,
    `身長` = replace(height, 7, NA), `net income` = replace(round(rlnorm(n, 10, 0.5)), c(3, 11, 20), NA),
    site, smoker = runif(n) < 0.4, zero = 0, w = sample(0:4, n, TRUE), check.names = FALSE
  )
})

for (name in c("quartet1", "my_df", "mtcars", "panel", "trial")) write_data(name)
