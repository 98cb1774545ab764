- doc: A tumour of purity 0.8 whose chromosome 4 has copy-neutral LOH.
  job:
    Tumours:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: patient 1, path: test-data/tumour.cram, filetype: cram}
    Normals:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: blood 1, path: test-data/normal.cram, filetype: cram}
    Reference genome: {class: File, path: test-data/genome.fa.gz, filetype: fasta.gz}
    Gene models: {class: File, path: test-data/genes.bed, filetype: bed}
    Bin size: 1000
    SNP sites: {class: File, path: test-data/snps.tsv, filetype: tabular}
  outputs:
    Findings:
      asserts:
        - {that: has_line_matching, expression: 'patient 1\t.*\tcopy-neutral LOH\tchr4\t.*'}
        - {that: has_line_matching, expression: 'patient 1\tAMP1\tamplification\t.*'}
    Sample table:
      asserts:
        - {that: has_line_matching, expression: 'patient 1\t0\.(7[4-9]|8([0-5]|\t)).*'}
    ASCAT-style segments:
      asserts:
        - {that: has_line_matching, expression: 'patient 1\t(chr)?4\t1\t36000\t2\t0'}
