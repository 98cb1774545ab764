"""Compiled loops of the alleles' likelihood."""
