# Rscript alleles.R ASCAT|FACETS OUTPUT PILEUP...: each pair's segments and fit, at the defaults for sequencing.
# A pair without a fit has no rows. cpu_s leaves out R's start.
words <- commandArgs(trailingOnly = TRUE)
paths <- normalizePath(words[-(1:2)])
output <- file.path(normalizePath(dirname(words[2])), basename(words[2]))
setwd(tempdir())

ascat <- function(path) {
    counts <- read.csv(path)
    normal <- counts$File1R + counts$File1A
    tumour <- counts$File2R + counts$File2A
    used <- normal >= 20 & tumour > 0
    ratio <- tumour / normal
    tracks <- list(log2(ratio / mean(ratio[used])), counts$File2A / tumour, 0 * ratio, counts$File1A / normal)
    for (at in 1:4) write.table(cbind(counts[1:2], S = tracks[[at]])[used, ], paste0(at), sep = "\t", col.names = NA)
    data <- ASCAT::ascat.loadData("1", "2", "3", "4", chrs = 1:22)
    fit <- ASCAT::ascat.runAscat(ASCAT::ascat.aspcf(data, out.dir = NA, seed = 1), gamma = 1)
    if (is.null(fit$segments)) return(NULL)
    with(fit$segments, data.frame(
        chrom = chr, start = startpos - 1, major = nMajor, minor = nMinor,
        purity = fit$purity[[1]], ploidy = fit$ploidy[[1]]
    ))
}

facets <- function(path) {
    set.seed(1)
    fit <- facets::emcncf(facets::procSample(facets::preProcSample(facets::readSnpMatrix(path), gbuild = "hg38")))
    with(fit$cncf, data.frame(
        chrom, start = start - 1, major = tcn.em - lcn.em, minor = lcn.em, purity = fit$purity, ploidy = fit$ploidy
    ))
}

fits <- lapply(paths, function(path) {
    cost <- system.time(fit <- match.fun(tolower(words[1]))(path))
    if (!is.null(fit)) cbind(sample = sub("\\.csv$", "", basename(path)), fit, cpu_s = cost[[1]] + cost[[2]])
})
write.table(do.call(rbind, fits), output, sep = "\t", quote = FALSE, row.names = FALSE)
