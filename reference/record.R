# Writes every data set and result in this folder. From the project's root:
#     Rscript reference/record.R
# It needs R 4.5 or newer in a UTF-8 locale, with jsonlite, sandwich, lmtest and car.

setwd("reference")
options(width = 80, useFancyQuotes = TRUE)
stopifnot(l10n_info()$`UTF-8`)

# 17 significant digits identify a double.
write_cases <- function(name, cases, packages = character()) {
  versions <- sapply(packages, function(package) format(packageVersion(package)), simplify = FALSE)
  to_json <- function(x) {
    jsonlite::toJSON(x, auto_unbox = TRUE, digits = I(17), na = "null", null = "null")
  }
  writeLines(c(
    sprintf('{"versions": %s, "cases": [', to_json(c(list(R = R.version.string), versions))),
    paste(vapply(cases, to_json, ""), collapse = ",\n"),
    "]}"
  ), paste0(name, ".json"))
}

source("scripts/data.R")
source("scripts/sandwich.R")
