# For `snakemake --sdm conda`. The library itself comes from the checkout or the installed package.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pytorch-gpu>=2.11
  - pytorch_geometric>=2.6
  - defusedxml>=0.7.1
  - filelock>=3.30
  - gensim>=4.4
  - jinja2>=3.1
  - matplotlib-base>=3.9
  - networkx>=3.3
  - numpy>=2.0
  - openpyxl>=3.1
  - pandas>=2.2
  - psutil>=6
  - pyarrow>=17
  - pydantic>=2.9
  - pyyaml>=6.0
  - requests>=2.32
  - safetensors>=0.5
  - scikit-learn>=1.6
  - scipy>=1.14
  - seaborn-base>=0.13
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - pip
  - pip:
      - dtaidistance>=2.3.12
