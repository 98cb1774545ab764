version: 1.2
workflows:
  - name: main
    subclass: Galaxy
    publish: true
    primaryDescriptorPath: /reads.ga
    testParameterFiles:
      - /reads-tests.yml
    authors:
      - name: cnseg developers
