from cnseg.io.gene_tables import read_gene_matrix

__all__ = ["read_gene_matrix"]
