# Writes every data set and result in this folder. From the project's root:
#     Rscript reference/record.R
# It needs R 4.5 or newer in a UTF-8 locale, with the packages that README.md names.

setwd("reference")
source("scripts/results.R")
stopifnot(l10n_info()$`UTF-8`)

write_cases <- function(name, cases, packages = character()) {
  versions <- sapply(packages, function(package) format(packageVersion(package)), simplify = FALSE)
  writeLines(c(
    sprintf('{"versions": %s, "cases": [', to_json(c(list(R = R.version.string), versions))),
    paste(vapply(cases, to_json, ""), collapse = ",\n"),
    "]}"
  ), paste0(name, ".json"))
}

source("scripts/data.R")
source("scripts/sandwich.R")
source("scripts/fixest.R")
source("scripts/indicators.R")
source("scripts/nested.R")
source("scripts/experiments.R")
source("scripts/models.R")
source("scripts/numbers.R")
source("scripts/inference.R")
