"""Compiled loops of the segmenters and the bootstrap."""
