# conda env create -f environment.yml && conda activate ibex
# The libraries and their versions are listed once, in pyproject.toml. Add extras between the brackets.
name: ibex
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13  # The newest for which every library of every extra has a wheel.
  - pip
  - pip:
      - --editable .[s3]
