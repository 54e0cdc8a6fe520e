# For .github/workflows/, with compare-with-base copied to ci/. The runner needs proflens on its
# PATH, and kernel.perf_event_paranoid at 2 or less.
name: speed
on: pull_request
jobs:
  compare:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: ci/compare-with-base "origin/$GITHUB_BASE_REF" "make bench" bench --fail-above 2 >>"$GITHUB_STEP_SUMMARY"
