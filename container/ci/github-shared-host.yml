# Copy to .github/workflows/. It is for self-hosted runners on a host that runs mcpassayd.
name: Audit MCP servers
on: [push, pull_request]
permissions:
  contents: read
  security-events: write

jobs:
  audit:
    runs-on: [self-hosted, linux]
    env:
      # Named, so that a daemon that is down is an error.
      MCPASSAY_SOCKET: /run/mcpassay/mcpassayd.sock
    steps:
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
