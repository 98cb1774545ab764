"""Allele counts, and what they say of genotypes and contamination."""
