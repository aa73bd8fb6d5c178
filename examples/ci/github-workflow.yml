# Copy to .github/workflows/equikern.yml. The job assumes a copy of equikern's source in third_party/equikern.
name: equikern
on: [pull_request]

jobs:
  verify:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install ./third_party/equikern
      - uses: actions/cache@v4
        with:
          path: .equikern
          key: equikern-${{ github.sha }}
          restore-keys: equikern-
      # Status 3, an UNKNOWN, blocks no merge. With forbid_unknown in the policy it becomes status 1.
      - run: equikern verify kernels --jobs "$(nproc)" --format sarif >equikern.sarif || test $? -eq 3
      - if: always()
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: equikern.sarif
      - if: failure()
        run: equikern report -o report.html
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: equikern-report
          path: report.html
