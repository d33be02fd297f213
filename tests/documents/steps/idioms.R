# Ways in which course work prepares its data. Each starts from `d` and `e`, and leaves the frame `r`.
# An empty line ends each.

r <- d[d$x > 0 & !is.na(d$x), c("id", "x")]

r <- d[-c(1, 5), -2]

r <- d[which(d$g != "a"), ]

r <- d[order(d$g, -d$k), ]

r <- d[complete.cases(d[, c("x", "y")]), ]

r <- d[!duplicated(d$k), ]

r <- d[rowSums(is.na(d)) == 0, ]

r <- d[, colSums(is.na(d)) == 0]

r <- d[, sapply(d, is.numeric)]

r <- d[, !(names(d) %in% c("x", "g"))]

r <- d[, -which(names(d) == "x")]

r <- d[, grep("^[xy]", names(d))]

r <- d[, grep("^[xy]", names(d), value = TRUE)]

r <- subset(d, k %in% 1:2, select = -c(id, day))

r <- d; r$x[is.na(r$x)] <- mean(r$x, na.rm = TRUE)

r <- d; r[r$k == 2, "z"] <- 0; r[3, 2] <- 9

r <- d; r$w <- NA; r$w[r$k > 2] <- "high"; r$w[r$k <= 2] <- "low"

r <- d; r$g <- relevel(factor(r$g), ref = "b")

r <- d; r$k <- factor(r$k, labels = c("p", "q", "r", "s")); levels(r$k)[2] <- "p"

r <- d; r$g <- factor(r$g); levels(r$g) <- list(low = c("a", "b"), high = "c")

r <- d; names(r)[names(r) == "x"] <- "u"; colnames(r)[1] <- "key"

r <- d; names(r) <- toupper(names(r))

r <- d; names(r) <- make.names(c("a b", "1x", "y", "z", "k", "g", "day", "t"))

r <- d; r[c("k", "g")] <- lapply(r[c("k", "g")], factor)

r <- d; for (v in c("x", "y")) r[[paste0(v, "2")]] <- r[[v]]^2

r <- d; for (i in 1:nrow(r)) if (r$k[i] == 1) r$z[i] <- 0

r <- d; r$w <- cut(r$z, quantile(r$z, 0:4 / 4), include.lowest = TRUE)

r <- d; r$w <- scale(r$z)[, 1]; r$v <- as.numeric(scale(r$x, scale = FALSE)); r$u <- c(scale(r$z))

r <- as.data.frame(scale(d[, c("x", "z")]))

r <- d; r$w <- ave(r$z, r$g); r$v <- c(NA, diff(r$z))

r <- d; r$w <- rowMeans(r[, c("x", "y")], na.rm = TRUE)

r <- d; r$w <- apply(r[, c("x", "y")], 1, mean); r$v <- apply(r[, c("x", "z")], 1, max, na.rm = TRUE)

r <- d; r$w <- sapply(r$k, function(v) v * 2)

r <- within(d, { w <- x * 2; v <- w + 1 })

r <- transform(d, w = log(z), x = NULL)

attach(d); r <- data.frame(x, w = z^2); detach(d)

r <- cbind(d, w = d$z * 2)

r <- rbind(d[1:3, ], d[6:7, ])

r <- data.frame(a = rep(c("u", "v"), each = 2), b = seq(1, 7, by = 2), stringsAsFactors = TRUE)

r <- expand.grid(a = c("u", "v"), b = 1:3)

r <- tribble(~a, ~b, 1, "u", 2, "v")

r <- aggregate(x ~ g + k, data = d, FUN = mean)

r <- aggregate(cbind(x, z) ~ g, d, sum)

r <- aggregate(d[, c("z", "k")], by = list(group = d$g), FUN = median)

r <- aggregate(d$z, list(d$k), mean)

r <- merge(d, e, by = "g", all.x = TRUE)[, c("g", "k", "s")] %>% count(g, k, s)

`%out%` <- Negate(`%in%`); r <- d[d$k %out% c(1, 2), ]

`%not%` <- function(a, b) !(a %in% b); r <- filter(d, k %not% 1)

centre <- function(v) { v - mean(v, na.rm = TRUE) }; r <- mutate(d, w = centre(x))

trim <- function(f, v) { q <- quantile(f[[v]], c(.25, .75)); f[f[[v]] > q[1] & f[[v]] < q[2], ] }; r <- trim(d, "z")

r <- d[!d$z %in% boxplot.stats(d$z)$out, ]

r <- d[!d$z %in% boxplot(d$z, plot = FALSE)$out, ]

m <- lm(z ~ k, d); r <- d; r$e <- resid(m); r$f <- m$fitted.values; r$p <- predict(m)

m <- lm(z ~ k + g, d); r <- data.frame(h = hatvalues(m), s = rstandard(m), t = rstudent(m), c = cooks.distance(m), f = dffits(m))

m <- lm(z ~ k, d, weights = id); r <- data.frame(h = hatvalues(m), t = rstudent(m), c = cooks.distance(m))

m <- lm(z ~ k, d); r <- d[cooks.distance(m) < 4 / nrow(d), ]

m <- lm(z ~ x, d); far <- cooks.distance(m); r <- d[-as.numeric(names(far)[far > mean(far)]), ]

m <- lm(z ~ k, d); r <- d[-which.max(abs(rstudent(m))), ]

m <- lm(z ~ k + id, d); r <- d; r$w <- r$z - coef(m)[2] * r$k - m$coefficients["id"] * r$id - coef(m)[["(Intercept)"]]

m <- lm(z ~ k, d); r <- d; r$w <- r$z / summary(m)$sigma + sigma(m) + nobs(m) + length(coef(m))

r <- d %>% mutate(w = case_when(x > 1 ~ "hi", x > 0 ~ "mid", TRUE ~ "lo"), v = if_else(k > 2, 1, 0))

r <- d %>% mutate(across(c(x, y), ~ replace_na(.x, 0)))

r <- d %>% mutate(across(where(is.character), as.factor))

r <- d %>% mutate(across(c(x, z), list(c = ~ .x - 1, l = abs)))

r <- d %>% mutate_at(vars(x, z), list(~ . * 2)) %>% mutate_if(is.character, as.factor)

r <- d %>% mutate(w = z * 2, .after = id) %>% mutate(v = k, .before = 1)

r <- d %>% mutate(log(z))

r <- d %>% mutate(w = rowMeans(across(c(x, y)), na.rm = TRUE), v = rowSums(select(., x, z)))

r <- d %>% filter(if_all(c(x, y), ~ !is.na(.x)))

r <- d %>% filter(if_any(c(x, y), is.na))

r <- d %>% filter(complete.cases(.))

r <- d %>% mutate(w = recode(g, a = "u", b = "v"), v = na_if(k, 2), u = recode_factor(k, `2` = "two", `1` = "one", .default = "more"))

r <- d %>% group_by(g) %>% summarise(across(c(x, z), \(v) mean(v, na.rm = TRUE)), n = n())

r <- d %>% group_by(g) %>% summarise_at(vars(x, z), mean, na.rm = TRUE)

r <- d %>% select(g, z, k) %>% group_by(g) %>% summarise_all(mean)

r <- d %>% group_by(g) %>% tally()

r <- d %>% add_count(g) %>% count(n, k, name = "m")

r <- d %>% group_by(g) %>% top_n(2, z) %>% ungroup()

r <- d %>% semi_join(e, by = "g")

r <- d %>% anti_join(e, by = "g")

r <- d %>% left_join(e, by = c("g", k = "s"))

r <- d %>% pivot_longer(c(x, y), names_to = "what", values_to = "v")

r <- d %>% pivot_longer(x:z, values_drop_na = TRUE)

r <- d %>% gather(what, v, x, y)

r <- d %>% select(id, g, z) %>% pivot_wider(names_from = g, values_from = z)

r <- d %>% group_by(k, g) %>% summarise(z = mean(z)) %>% spread(g, z)

r <- d %>% unite(w, g, k, sep = "-")

r <- d %>% mutate(w = as.numeric(mdy(day)), m = month(mdy(day)), v = wday(mdy(day)), u = week(mdy(day)))

r <- d %>% mutate(w = as.numeric(as.Date(day, "%m/%d/%Y") - as.Date("2020-01-01")), v = as.numeric(make_date(2020, k, 1)))

r <- d %>% mutate(w = as.numeric(gsub("[$,]", "", t)), v = str_to_upper(g), u = str_extract(t, "[0-9]+"))

r <- d %>% column_to_rownames("id") %>% rownames_to_column("key")

r <- d %>% rename_with(toupper, c(x, y)) %>% select(-starts_with("d"), everything())

r <- plyr::rename(d, c("x" = "u"))

r <- d; r$w <- plyr::revalue(r$g, c(a = "u")); r$v <- plyr::mapvalues(r$k, from = c(1, 2), to = c(5, 6))

r <- d; r$w <- car::recode(r$k, "1 = 0; 2:3 = 1; else = NA")

r <- d; codes <- c(a = 1, b = 5, c = 7); r$w <- unname(codes[r$g])

parts <- split(d, d$g); r <- parts$b

r <- do.call(rbind, list(d[1:2, ], d[5:6, ]))

r <- d; r$z <- as.numeric(as.character(r$z)); r <- r[seq(1, nrow(r), 2), ]; rownames(r) <- NULL

r <- d; r[is.na(r)] <- 0

r <- data.table::as.data.table(d)[k > 1]

r <- data.table::as.data.table(d); r[, w := mean(z), by = g]; r <- r[k > 1, ]

r <- d[d$k > 1, ] %>% rownames_to_column("row")

r <- d %>% filter(k > 1) %>% rownames_to_column("row")

r <- as_tibble(d)[d$k > 1, ] %>% rownames_to_column("row")

r <- as_tibble(d) %>% na.omit() %>% as.data.frame() %>% subset(k > 1) %>% rownames_to_column("row")

r <- data.frame(a = c(5, 6, 7)) %>% subset(a > 5) %>% rownames_to_column("row")

r <- d %>% left_join(e, by = "g") %>% subset(k > 1) %>% rownames_to_column("row")

r <- d %>% filter(k > 1); m <- lm(z ~ x, r); r <- r[-as.numeric(names(which.max(hatvalues(m)))), ]

r <- d %>% rowwise() %>% mutate(w = mean(c(x, y), na.rm = TRUE), v = sum(c_across(x:z))) %>% select(w, v)

r <- d %>% mutate(w = rowMeans(.[, 2:3]), v = .$z * 2) %>% filter(!(id %in% c(1, 2)), between(z, 2, 6))

r <- d; r[, 5:6] <- lapply(r[, 5:6], as.factor); r$w <- as.integer(r$g); r <- r[-ncol(r) + 1]

r <- d; i <- which(r$z > 5); r$z[i] <- NA; r <- r[!is.na(r$z), -c(7:8)]

r <- d; r$w <- factor(ifelse(r$z > median(r$z), "hi", "lo"), levels = c("lo", "hi")); r$v <- ordered(r$k)

r <- d; r$w <- r$z[c(NA, 1:(nrow(r) - 1))]; r$t <- 1:nrow(r); r$u <- seq_along(r$z)^2

r <- d; r[2:4] <- scale(r[2:4])

r <- d; r[, 2:4] <- apply(r[, 2:4], 2, function(v) v - min(v, na.rm = TRUE))

r <- as.data.frame(sapply(d[, 2:4], as.numeric))

r <- as.data.frame(cbind(a = d$z, b = d$k))

r <- d; r$w <- r$z %>% log() %>% round(2); r$v <- log(r$z + 1, base = 2)

r <- d %>% group_by(g) %>% filter(n() > 2) %>% slice_max(z, n = 2) %>% ungroup() %>% select(-c(day, t))
