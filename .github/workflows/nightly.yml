# Asks a model the baseline's problems every night, and fails on a real drop.
# The folder history/ goes from run to run in the Actions cache, and into each run's artifact.
# To turn it on, commit a recording of your model with its baseline, and set in the repository:
#   variable ARITH_MODEL         the model's name
#   secret   OPENAI_API_KEY      its key
#   variable OPENAI_BASE_URL     its server, unless that is OpenAI
#   variable ARITHMEVAL_PACKAGE  in a suite made by `arithmeval init`: arithmeval's git URL or wheel
# In a public repository, GitHub stops this schedule after 60 days without activity.
# Turn it on again in the Actions tab.
name: nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

jobs:
  not-configured:
    if: vars.ARITH_MODEL == ''
    runs-on: ubuntu-latest
    steps:
      - run: echo "::notice::The live run is skipped, because the variable ARITH_MODEL is not set."

  live:
    if: vars.ARITH_MODEL != ''
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install
        env:
          PACKAGE: ${{ vars.ARITHMEVAL_PACKAGE || '.' }}
        run: pip install "$PACKAGE"
      - name: Fetch the earlier nights
        id: earlier
        uses: actions/cache/restore@v5
        with:
          path: history
          # No cache can be changed, so each run saves its own, and the next takes the newest.
          key: arith-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: arith-history-
      - name: Ask the model
        # Less than the job's, so that the steps below still run after a server has hung.
        timeout-minutes: 50
        env:
          MODEL: ${{ vars.ARITH_MODEL }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENAI_BASE_URL: ${{ vars.OPENAI_BASE_URL }}
        run: >-
          pytest -m "not search" --arith-model="$MODEL" --arith-mode=live --arith-history=history
          --arith-report=report.html --arith-report=report.md
          --arith-results=results.json --junitxml=junit.xml
      - name: Keep tonight with them, pass or fail
        if: always() && steps.earlier.outcome == 'success' && hashFiles('history/*.json') != ''
        uses: actions/cache/save@v5
        with:
          path: history
          key: ${{ steps.earlier.outputs.cache-primary-key }}
      - name: Summarise
        if: always()
        run: if [ -f report.md ]; then cat report.md >> "$GITHUB_STEP_SUMMARY"; fi
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: arithmeval
          path: |
            report.html
            results.json
            junit.xml
            runs/
            history/
