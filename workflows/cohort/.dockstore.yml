version: 1.2
workflows:
  - name: main
    subclass: Galaxy
    publish: true
    primaryDescriptorPath: /cohort.ga
    testParameterFiles:
      - /cohort-tests.yml
    authors:
      - name: cnseg developers
