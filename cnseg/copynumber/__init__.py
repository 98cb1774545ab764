"""From segments to purity, ploidy, copy numbers, calls, sex and QC."""
