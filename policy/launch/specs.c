#include "policy/launch/specs.h"

#include "policy/text/pattern.h"

#define SEMVER "=?v?\\d++\\.\\d++\\.\\d++(?:[-+][\\w.+-]++)?"
#define URL "(?:^|@ *+)(?:(?!file:|git\\+file:)[a-z+]++://|git@)"
/* A variable's value isn't known, so nothing is said of it. */
#define LOCAL "^(?:[./~$%]|[A-Za-z]:[\\\\/])|(?:^|[@+] *+)(?:file|link|workspace):"

static struct {
    struct pattern remote, fixed;
} ecosystems[] = {
    [ECOSYSTEM_NPM] = { { .source = URL
                          "|(?:^|@)(?:github|gitlab|bitbucket|gist):|"
                          "^\\w[\\w.-]*+/"
                          "[\\w.-]++(?<!\\.tgz|\\.gz|\\.tar|\\.js|\\.mjs|\\.cjs)(?:#.*)?$" },
                        { .source =
                              LOCAL "|^[^@]*\\.(?:tgz|tar|tar\\.gz)$|^\\w[^@]*/|.@" SEMVER "$" } },
    [ECOSYSTEM_PYTHON] = { { .source = URL },
                           { .source = LOCAL "|/|\\.(?:whl|zip|tar\\.gz|py)$|"
                                             "(?:===?|@) *+v?\\d[\\w.!+-]*+ *+(?:;.*)?$" } },
    [ECOSYSTEM_DENO] = { { .source = "^https?://" },
                         { .source = "^(?!npm:|jsr:).|[^:]@" SEMVER "(?:/|$)" } },
    [ECOSYSTEM_GO] = { { .source = URL },
                       { .source = LOCAL "|^[^@]++$|@(?:" SEMVER "|[0-9a-f]{12,40})$" } },
    /* A tag counts if it names one release, although only a digest can't be moved. */
    [ECOSYSTEM_IMAGE] = { { .source = "^https?://" },
                          { .source = LOCAL
                            "|(?:^|@)sha256:[0-9a-f]{64}$|^[0-9a-f]{12,64}$|"
                            ":[^/:]*?(?:\\d\\.\\d++\\.\\d|\\d{8}|\\b[0-9a-f]{7,40}\\b)[^/:]*+$" } },
};

enum spec_kind spec_kind(enum ecosystem ecosystem, const char *spec)
{
    if (pattern_matches(&ecosystems[ecosystem].remote, slice_str(spec)))
        return SPEC_REMOTE;
    return pattern_matches(&ecosystems[ecosystem].fixed, slice_str(spec)) ? SPEC_FIXED
                                                                          : SPEC_UNPINNED;
}
