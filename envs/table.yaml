# Written by `make pins`.
channels:
  - conda-forge
dependencies:
  - python=3.11.17
  - pip=26.2.1
  - pip:
      - certifi==2026.10.19.post1
      - charset-normalizer==3.5.3
      - cloudpickle==3.1.3
      - colorama==0.4.6 ; sys_platform == 'win32'
      - et-xmlfile==2.0.0
      - idna==3.22
      - joblib==1.6.0
      - llvmlite==0.50.0
      - narwhals==2.31.0
      - numba==0.68.1
      - numpy==2.4.6
      - openpyxl==3.1.5
      - pandas==3.1.2
      - python-dateutil==4.0.0
      - requests==2.34.2
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - threadpoolctl==3.8.0
      - tqdm==4.70.2
      - tzdata==2026.6
      - urllib3==2.8.1
