# conda env create -f environment.yml && conda activate ibex
# The libraries and their versions are listed once, in pyproject.toml. Add extras between the brackets.
name: ibex
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  - pip:
      - --editable .[s3]
