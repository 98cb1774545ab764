version: 1.2
workflows:
  - name: main
    subclass: Galaxy
    publish: true
    primaryDescriptorPath: /tumour-normal.ga
    testParameterFiles:
      - /tumour-normal-tests.yml
    authors:
      - name: cnseg developers
