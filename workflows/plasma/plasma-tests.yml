- doc: One patient has 30%, 0.8%, no and 20% tumour, with a new gain at the last. Each dataset here holds several samples.
  job:
    Plasma samples:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: samples, path: test-data/samples.tsv, filetype: tabular}
    Healthy donors:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: donors, path: test-data/donors.tsv, filetype: tabular}
    Sample sheet: {class: File, path: test-data/sheet.csv, filetype: csv}
    Genome build: hg19
  outputs:
    Sample table:
      asserts:
        - {that: has_line_matching, expression: 'week6\t.*\t0\.0(0[5-9]|1[01]?)\d*\t[\d.]+\t[\d.]+\ttrue\t.*'}
        - {that: has_line_matching, expression: 'week12\t.*\tfalse\t[\d.]+\tbaseline\thg19'}
    All results:
      element_tests:
        changes.tsv:
          asserts:
            - {that: has_line_matching, expression: 'P1\trelapse\t.*\t12\t.*\tgain\tnew'}
