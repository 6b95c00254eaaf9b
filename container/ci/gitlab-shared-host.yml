# Include from .gitlab-ci.yml. It is for runners tagged `mcpassay` on a host that runs mcpassayd: a
# shell executor, or containers with the client installed and /run/mcpassay mounted. Those need no
# privilege.
audit-mcp-servers:
  tags: [mcpassay]
  variables:
    # Named, so that a daemon that is down is an error.
    MCPASSAY_SOCKET: /run/mcpassay/mcpassayd.sock
  script:
    - mcpassay batch --output-dir audit .mcp.json
  after_script:
    # merge exits as the audit did, which the script has already told.
    - mcpassay merge --format junit --output audit/junit.xml audit || true
    - mcpassay merge --format html --output audit/report.html audit || true
  artifacts:
    when: always
    paths: [audit]
    reports:
      junit: audit/junit.xml
