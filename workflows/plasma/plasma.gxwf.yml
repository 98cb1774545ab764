class: GalaxyWorkflow
label: Tumour fraction in plasma
doc: From shallow sequencing of cell-free DNA to a test for tumour, its fraction over time, and a report.
license: MIT
release: "0.1"
creator:
  - class: Organization
    name: cnseg developers
tags: [copy-number, cancer]
inputs:
  Plasma samples:
    position: {left: 0, top: 0}
    type: collection
    collection_type: list
    doc: Aligned reads, read counts or log2 ratios. The collection's names become the samples' names.
  Healthy donors:
    position: {left: 0, top: 130}
    type: collection
    collection_type: list
    doc: Plasma of a dozen donors or more, prepared alike and in the same format.
  Reference genome:
    position: {left: 0, top: 260}
    type: data
    format: [fasta, fasta.gz]
    optional: true
    doc: For aligned reads, the FASTA file that they were aligned to.
  Bin size:
    position: {left: 0, top: 390}
    type: int
    default: 1000000
    doc: For aligned reads, in bases.
  Genome build:
    position: {left: 0, top: 520}
    type: string
    default: dataset
    restrictOnConnections: true
    doc: The build that the positions refer to. Choose it, unless the datasets have one as their 'database'.
  Sample sheet:
    position: {left: 0, top: 650}
    type: data
    optional: true
    doc: A table with the columns 'sample' and 'patient', in order of time. A column 'specimen' marks a biopsy as tumour.
  Genes of interest:
    position: {left: 0, top: 780}
    type: data
    optional: true
    doc: Gene symbols, one a line, such as those of a gene panel. They get a table of their own.
  Gene models:
    position: {left: 0, top: 910}
    type: data
    optional: true
    doc: BED, GTF or GFF3. Needed only for a genome other than hg38 and hg19.
outputs:
  Report: {outputSource: run/output}
  Findings: {outputSource: run/findings}
  Sample table: {outputSource: run/sample_table}
  Table of the genes of interest: {outputSource: run/panel_table}
  All results: {outputSource: run/results}
steps:
  run:
    position: {left: 300, top: 0}
    doc: Compare with the donors, test each sample and follow each patient.
    tool_id: cnseg_run
    tool_version: 0.2.0+galaxy0
    in:
      inputs: Plasma samples
      normal: Healthy donors
      reference|fasta: Reference genome
      bin_size: Bin size
      samples: Sample sheet
      genes: Gene models
      gene_list: Genes of interest
      genome: Genome build
    state:
      specimen: plasma
      reference: {source: history}
      extras: [results]
    out:
      output: {rename: Report}
      findings: {rename: Findings}
      sample_table: {rename: Sample table}
      panel_table: {rename: Genes of interest}
      results: {rename: All results, hide: true}
