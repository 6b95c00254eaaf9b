#include "daemon/cli/batch/installed.h"

#include "daemon/cli/plan/files.h"

static const char *const in_project[] = {
    ".mcp.json",
    ".cursor/mcp.json",
    ".vscode/mcp.json",
    ".vscode/settings.json",
    ".zed/settings.json",
    ".gemini/settings.json",
    ".codex/config.toml",
    ".opencode/opencode.json",
    ".opencode/opencode.jsonc",
    "opencode.json",
    "opencode.jsonc",
    NULL,
};

static const char *const in_home[] = {
    ".claude.json",          ".cursor/mcp.json",   ".codeium/windsurf/mcp_config.json",
    ".gemini/settings.json", ".codex/config.toml", NULL,
};

static const char *const in_settings[] = {
    "Claude/claude_desktop_config.json",
    "{Code,Code - Insiders,VSCodium}/User/{mcp,settings}.json",
    "{Code,Code - Insiders,VSCodium}/User/profiles/*/mcp.json",
    "zed/settings.json",
    "opencode/opencode.{json,jsonc}",
    NULL,
};

static void find_all(const char *folder, const char *const *patterns, struct strlist *out)
{
    for (; str_starts(folder, "/") && *patterns; patterns++) {
        scoped_strlist struct strlist matches = { 0 };
        find_matches(folder, *patterns, &matches);
        /* A project may have put a pipe or a device there. */
        strlist_each(path, &matches)
            if (is_file(path, NULL))
                strlist_add(out, path);
    }
}

void installed_find(const char *home, const char *project, struct strlist *out)
{
    /* The last two are in a home that came from macOS or Windows. */
    static const char *const settings[] = { ".config", "Library/Application Support",
                                            "AppData/Roaming" };

    find_all(project, in_project, out);
    find_all(home, in_home, out);
    find_all(getenv("CODEX_HOME"), (const char *[]){ "config.toml", NULL }, out);
    find_all(getenv("XDG_CONFIG_HOME"), in_settings, out);
    for (size_t i = 0; home && i < ARRAY_LEN(settings); i++) {
        scoped_free char *folder = path_resolve(home, settings[i]);
        find_all(folder, in_settings, out);
    }
}

char *installed_project_of(const char *path)
{
    for (const char *const *name = in_project; *name; name++) {
        scoped_free char *ending = xformat("/%s", *name);
        if (str_ends(path, ending) && !strstr(path, "/.config/opencode/"))
            return xstrndup(path, (strlen(path) - strlen(ending)) ?: 1);
    }
    return NULL;
}
