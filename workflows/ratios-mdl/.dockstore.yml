version: 1.2
workflows:
  - name: main
    subclass: Galaxy
    publish: true
    primaryDescriptorPath: /ratios-mdl.ga
    testParameterFiles:
      - /ratios-mdl-tests.yml
    authors:
      - name: cnseg developers
