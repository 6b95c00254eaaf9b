/* What a package's specification leaves open. */
#pragma once

enum ecosystem {
    ECOSYSTEM_NPM,
    ECOSYSTEM_PYTHON,
    ECOSYSTEM_DENO,
    ECOSYSTEM_GO,
    ECOSYSTEM_IMAGE,
};

enum spec_kind {
    SPEC_FIXED, /* an exact version, or a local file or folder */
    SPEC_UNPINNED,
    SPEC_REMOTE,
};

enum spec_kind spec_kind(enum ecosystem ecosystem, const char *spec);
