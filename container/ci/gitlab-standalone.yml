# Include from .gitlab-ci.yml. Set MCPASSAY_IMAGE to an image built from container/image. The runner
# must give it the privileges in docs/ci.md.
audit-mcp-servers:
  image: $MCPASSAY_IMAGE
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
