# Replays the recording on each pull request, and posts the summary. It needs no key.
# In a suite made by `arithmeval init`, set in the repository:
#   variable ARITHMEVAL_PACKAGE  arithmeval's git URL or wheel
#   variable ARITH_MODEL         the recording's model, unless pytest.ini names it
name: pull-request

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: pull-request-${{ github.event.number }}
  cancel-in-progress: true

jobs:
  replay:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install
        env:
          PACKAGE: ${{ vars.ARITHMEVAL_PACKAGE || '.' }}
        run: pip install "$PACKAGE"
      - name: Replay
        env:
          MODEL: ${{ vars.ARITH_MODEL }}
        run: >-
          pytest ${MODEL:+"--arith-model=$MODEL"} --arith-mode=replay
          --arith-report=report.html --arith-report=report.md
      - name: Summarise
        if: ${{ !cancelled() }}
        run: |
          if [ ! -f report.md ]; then
            echo "The replay ended without a report. The job's log says why." > report.md
          fi
          cat report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: arithmeval
          overwrite: true
          path: |
            report.html
            report.md

  # A job of its own, so that the token that can write never meets the pull request's code.
  # GitHub gives no such token to a fork or to Dependabot, whose summary stays on the job's page.
  comment:
    needs: replay
    if: >-
      !cancelled() && github.actor != 'dependabot[bot]'
      && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: arithmeval
      - name: Post the summary, or bring the earlier one up to date
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.number }}
          MARK: <!-- arithmeval -->
        # The summary quotes a model, so it goes from file to file and never through the shell.
        run: |
          # A comment holds 65,536 characters, and the cut falls between lines.
          { echo "$MARK"; LC_ALL=C awk '(size += length + 1) > 60000 { exit } 1' report.md; } > comment.md
          if [ "$(wc -c < report.md)" -gt 60000 ]; then
            printf '\n\nThe rest is on the page of the job.\n' >> comment.md
          fi
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))) | .id'
          earlier=$(gh api --paginate "$ISSUES/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$earlier" ]; then
            gh api --silent --method PATCH "$ISSUES/comments/$earlier" --field body=@comment.md
          else
            gh api --silent "$ISSUES/$NUMBER/comments" --field body=@comment.md
          fi
