# For Windows, or any system without Pango:
#   conda env create -f environment.yml
#   conda activate reportgen
# pip installs reportgen with the other packages that pyproject.toml names.
name: reportgen
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pango
  - weasyprint>=68
  - pip
  - pip:
      - .
