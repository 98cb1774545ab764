class: GalaxyWorkflow
label: Copy number and LOH from tumour and normal
doc: From pairs of BAM or CRAM files to major and minor copies, loss of heterozygosity, genes and a report.
license: MIT
release: "0.1"
creator:
  - class: Organization
    name: cnseg developers
tags: [copy-number, cancer]
inputs:
  Tumours:
    position: {left: 0, top: 0}
    type: collection
    collection_type: list
    format: [bam, cram]
    doc: Aligned reads, a dataset for each sample. The collection's names become the samples' names.
  Normals:
    position: {left: 0, top: 130}
    type: collection
    collection_type: list
    format: [bam, cram]
    doc: Each tumour's matched normal, in the same order.
  Reference genome:
    position: {left: 0, top: 260}
    type: data
    format: [fasta, fasta.gz]
    doc: The FASTA file that the reads were aligned to. It gives each bin's GC content.
  Capture targets:
    position: {left: 0, top: 390}
    type: data
    format: [bed, interval]
    optional: true
    doc: For exomes and panels. Without targets, the whole genome is binned.
  Bin size:
    position: {left: 0, top: 520}
    type: int
    default: 100000
    doc: In bases. Smaller bins see smaller events and are noisier, so aim for 100 reads in each.
  Genome build:
    position: {left: 0, top: 650}
    type: string
    default: dataset
    restrictOnConnections: true
    doc: The build that the positions refer to. Choose it, unless the datasets have one as their 'database'.
  Sample sheet:
    position: {left: 0, top: 780}
    type: data
    optional: true
    doc: A table with a column 'sample', holding the tumours' names, and any of patient, group, sex, purity and ploidy.
  Genes of interest:
    position: {left: 0, top: 910}
    type: data
    optional: true
    doc: Gene symbols, one a line, such as those of a gene panel. They get a table of their own.
  Gene models:
    position: {left: 0, top: 1040}
    type: data
    optional: true
    doc: BED, GTF or GFF3. Needed only for a genome other than hg38 and hg19.
  SNP sites:
    position: {left: 0, top: 1170}
    type: data
    optional: true
    doc: A VCF, or a table of chromosome, position, ref and alt. Needed only for a genome other than hg38 and hg19.
outputs:
  Report: {outputSource: run/output}
  Findings: {outputSource: run/findings}
  Sample table: {outputSource: run/sample_table}
  Table of the genes of interest: {outputSource: run/panel_table}
  All results: {outputSource: run/results}
  Calls: {outputSource: run/calls}
  VCF: {outputSource: export/output}
  ASCAT-style segments: {outputSource: export/ascat_segments}
steps:
  count:
    position: {left: 300, top: 0}
    doc: Count each tumour's reads.
    tool_id: cnseg_count_reads
    tool_version: 0.2.0+galaxy0
    in:
      inputs: Tumours
      targets: Capture targets
      reference|fasta: Reference genome
      bin_size: Bin size
    state:
      reference: {source: history}
      extras: []
    out:
      output: {rename: Read counts, hide: true}
  count_normals:
    position: {left: 300, top: 640}
    doc: Count the normals' reads in the same bins.
    tool_id: cnseg_count_reads
    tool_version: 0.2.0+galaxy0
    in:
      inputs: Normals
      targets: Capture targets
      reference|fasta: Reference genome
      bin_size: Bin size
    state:
      reference: {source: history}
      extras: []
    out:
      output: {rename: Read counts of normals, hide: true}
  alleles:
    position: {left: 300, top: 1280}
    doc: Count each tumour's alleles.
    tool_id: cnseg_count_alleles
    tool_version: 0.2.0+galaxy0
    in:
      inputs: Tumours
      sites: SNP sites
      reference|fasta: Reference genome
      genome: Genome build
    state:
      reference: {source: history}
      extras: []
    out:
      output: {hide: true}
  normal_alleles:
    position: {left: 300, top: 1920}
    doc: Count the normals' alleles at the same sites.
    tool_id: cnseg_count_alleles
    tool_version: 0.2.0+galaxy0
    in:
      inputs: Normals
      sites: SNP sites
      reference|fasta: Reference genome
      genome: Genome build
    state:
      reference: {source: history}
      extras: []
    out:
      output: {hide: true}
  normalize:
    position: {left: 600, top: 640}
    doc: Compare each tumour with its own normal.
    tool_id: cnseg_normalize
    tool_version: 0.2.0+galaxy0
    in:
      profiles|inputs: count/output
      normals|normal: count_normals/output
      alleles: alleles/output
      normal_alleles: normal_alleles/output
      samples: Sample sheet
      genome: Genome build
    state:
      profiles: {mode: each}
      normals: {source: matched}
      extras: [allele_table]
    out:
      output: {rename: Probe tables, hide: true}
      allele_table: {hide: true}
  run:
    position: {left: 900, top: 640}
    doc: Segment, fit, call and report.
    tool_id: cnseg_run
    tool_version: 0.2.0+galaxy0
    in:
      inputs: normalize/output
      further|alleles: normalize/allele_table
      samples: Sample sheet
      genes: Gene models
      gene_list: Genes of interest
      genome: Genome build
    state:
      rename: false
      extras: [results, calls]
    out:
      output: {rename: Report}
      findings: {rename: Findings}
      sample_table: {rename: Sample table}
      panel_table: {rename: Genes of interest}
      results: {rename: All results, hide: true}
      calls: {rename: Calls, hide: true}
  export:
    position: {left: 1200, top: 640}
    doc: Write the calls for other programs.
    tool_id: cnseg_export
    tool_version: 0.2.0+galaxy0
    in:
      inputs: run/calls
      sample_table: run/sample_table
      genome: Genome build
    state:
      formats: [vcf, ascat]
      extras: []
    out:
      output: {rename: VCF, hide: true}
      ascat_segments: {rename: ASCAT-style segments, hide: true}
