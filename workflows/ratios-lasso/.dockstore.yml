version: 1.2
workflows:
  - name: main
    subclass: Galaxy
    publish: true
    primaryDescriptorPath: /ratios-lasso.ga
    testParameterFiles:
      - /ratios-lasso-tests.yml
    authors:
      - name: cnseg developers
