# CI pins its dependencies, but users get the newest. This finds a release that breaks arithmeval.
# In a public repository, GitHub stops this schedule after 60 days without activity.
name: newest

on:
  schedule:
    - cron: "43 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest-versions:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
          check-latest: true
      - run: pip install --upgrade --upgrade-strategy eager -e '.[dev]'
      - run: pip freeze
      - run: pytest
      - run: pytest -n 2 --dist worksteal tests/unit tests/integration
