version: 1.2
workflows:
  - name: main
    subclass: Galaxy
    publish: true
    primaryDescriptorPath: /plasma.ga
    testParameterFiles:
      - /plasma-tests.yml
    authors:
      - name: cnseg developers
