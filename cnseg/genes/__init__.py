"""Which genes a segment or region holds, and what each gene's call is."""
