# Judges each pull request against its base branch, and posts the verdict as one comment.
# It runs the pull request's tools and agents offline, against the recorded replies. Where that
# cannot settle it, it asks the model if the repository has a key, and otherwise fails.
# Set in the repository:
#   variable ARITHMEVAL_PACKAGE  in a suite made by `arithmeval init`: arithmeval's git URL or wheel
#   variable ARITH_MODEL         the recording's model, unless pytest.ini names it
#   secret   OPENAI_API_KEY      optional: the model's key. GitHub gives it to no fork
#   variable OPENAI_BASE_URL     its server, unless that is OpenAI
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
    timeout-minutes: 60
    env:
      # A branch's name is anyone's text, so it reaches the shell only as a variable.
      BASE: origin/${{ github.base_ref }}
      MODEL: ${{ vars.ARITH_MODEL }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          # The base branch holds the recording to compare with.
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install
        env:
          PACKAGE: ${{ vars.ARITHMEVAL_PACKAGE || '.' }}
        run: pip install "$PACKAGE"
      - name: Rerun offline
        id: offline
        run: |
          rm -f report.md report.html
          status=0
          pytest ${MODEL:+"--arith-model=$MODEL"} --arith-mode=replay --arith-rerun \
            --arith-against="$BASE" --arith-report=report.html --arith-report=report.md \
            > offline.log 2>&1 || status=$?
          cat offline.log
          case $status in
            # The recording lacks some replies, or else was made with another set-up.
            2) echo "to_record=--arith-mode=record --arith-rerun" >> "$GITHUB_OUTPUT" ;;
            4) echo "to_record=--arith-mode=live" >> "$GITHUB_OUTPUT" ;;
            *) exit $status ;;
          esac
      - name: Ask the model
        if: steps.offline.outputs.to_record != ''
        # Less than the job's, so that the steps below still run after a server has hung.
        timeout-minutes: 50
        env:
          TO_RECORD: ${{ steps.offline.outputs.to_record }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENAI_BASE_URL: ${{ vars.OPENAI_BASE_URL }}
        run: |
          rm -f report.md report.html
          record="pytest ${MODEL:+--arith-model=$MODEL }$TO_RECORD --arith-accept"
          if [ -z "$OPENAI_API_KEY" ]; then
            {
              printf '## Not judged\n\nThe recording does not cover this change, and this job has no key. '
              printf 'To record it, run this and commit cassettes/:\n\n    %s\n\n' "$record"
              printf 'The offline run ended:\n\n'
              # Indented, the log is code to Markdown, whatever it holds.
              tail -n 30 offline.log | tr '\r' '\n' | sed 's/^/    /'
            } > report.md
            echo "::error::The recording does not cover this change. To record it: $record"
            exit 1
          fi
          status=0
          pytest -m "not search" ${MODEL:+"--arith-model=$MODEL"} --arith-mode=live \
            --arith-against="$BASE" --arith-report=report.html --arith-report=report.md || status=$?
          if [ -f report.md ]; then
            printf '\nThe recording does not cover this change, so the model was asked. To record it:\n\n    %s\n' \
              "$record" >> report.md
          fi
          exit $status
      - name: Summarise
        if: ${{ !cancelled() }}
        run: |
          if [ ! -f report.md ]; then
            echo "The run ended without a report. The job's log says why." > report.md
          fi
          cat report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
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
      - uses: actions/download-artifact@v7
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
