"""Noise, breakpoints and their false discovery rate: segment-mdl, segment-lasso and bootstrap-fdr."""
