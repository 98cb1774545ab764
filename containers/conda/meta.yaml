{% set version = "0.1.0" %}

package:
  name: cnseg
  version: {{ version }}

source:
  # No release is published yet. Bioconda needs its url and sha256 in place of this path.
  path: ../..

build:
  number: 0
  # Not noarch: the package carries its kernels as machine code, so that no job in the BioContainer compiles them.
  skip: true  # [win or py<312]
  script:
    - {{ PYTHON }} -m pip install . --no-deps --no-build-isolation --no-cache-dir -vv
    - {{ PYTHON }} -P -m cnseg.core.precompiled
  entry_points:
    - cnseg = cnseg.cli:main
  run_exports:
    - {{ pin_subpackage("cnseg", max_pin="x.x") }}

requirements:
  host:
    - python
    - pip
    - hatchling >=1.27
    - numba >=0.62
    - pandas >=3.0
  run:
    - python
    - jinja2 >=3.1
    - matplotlib-base >=3.9
    # The kernels load only under the numba that compiled them.
    - {{ pin_compatible("numba", max_pin="x.x.x") }}
    - numpy >=2.0
    - pandas >=3.0
    - plotly >=6
    - pyarrow >=18
    - pyranges1 >=1.5
    - pysam >=0.23
    - python-isal >=1.7
    - tqdm >=4.66

test:
  imports:
    - cnseg
  commands:
    - cnseg --version
    - cnseg simulate --output profile.tsv
    - cnseg run profile.tsv --outdir results

about:
  # The project has no public home yet. The linter requires one, and example.org is reserved for such stand-ins.
  home: https://example.org/cnseg
  license: MIT
  license_family: MIT
  license_file: LICENSE
  summary: DNA copy-number segments, purity, breakpoint confidence, calls, recurrent regions and genes
