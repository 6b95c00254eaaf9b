# Copy to .github/workflows/. It builds mcpassay on GitHub's own runner, once for each revision.
# Set the repository variables MCPASSAY_REPOSITORY (owner/name) and MCPASSAY_COMMIT (a full hash).
name: Audit MCP servers
on: [push, pull_request]
permissions:
  contents: read
  security-events: write

jobs:
  audit:
    runs-on: ubuntu-24.04
    steps:
      - id: package
        uses: actions/cache@v4
        with:
          path: ${{ runner.temp }}/package
          key: mcpassay-ubuntu-24.04-${{ vars.MCPASSAY_COMMIT }}
      - if: steps.package.outputs.cache-hit != 'true'
        uses: actions/checkout@v4
        with:
          repository: ${{ vars.MCPASSAY_REPOSITORY }}
          ref: ${{ vars.MCPASSAY_COMMIT }}
          persist-credentials: false
      - name: Build mcpassay
        if: steps.package.outputs.cache-hit != 'true'
        run: container/package "$RUNNER_TEMP/package"
      - name: Install mcpassay
        run: sudo apt-get update && sudo apt-get install -y "$RUNNER_TEMP"/package/mcpassay_*.deb
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Audit
        run: mcpassay batch --output-dir "$RUNNER_TEMP/audit" .mcp.json
      # merge exits as the audit did, which the step above has already told.
      - name: Write the reports
        if: ${{ !cancelled() }}
        run: |
          mcpassay merge --format markdown "$RUNNER_TEMP/audit" >>"$GITHUB_STEP_SUMMARY" || true
          mcpassay merge --format sarif --output "$RUNNER_TEMP/audit.sarif" "$RUNNER_TEMP/audit" || true
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/audit.sarif
