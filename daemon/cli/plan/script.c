#include "daemon/cli/plan/script.h"

#include "daemon/cli/plan/text.h"

#define BLANKS " \t\r\n"

bool is_python(const char *name)
{
    size_t stem = str_starts(name, "python") ? 6 : str_starts(name, "pypy") ? 4 : 0;
    return stem > 0 && name[stem + strspn(name + stem, "0123456789.t")] == '\0';
}

bool is_shell(const char *name)
{
    return str_in(name, "sh", "bash", "dash", "zsh", "ksh", "ash");
}

bool is_package_manager(const char *name)
{
    return str_in(name, "npm", "npx", "pnpm", "yarn", "corepack", "uv", "poetry", "pdm", "pipenv",
                  "hatch", "bundle");
}

bool is_interpreter(const char *name)
{
    return is_python(name) || is_shell(name) || is_package_manager(name) ||
           str_in(name, "node", "nodejs", "deno", "bun", "tsx", "ts-node", "ruby", "perl", "php",
                  "java", "dotnet", "lua", "Rscript", "julia");
}

bool has_script_suffix(const char *path)
{
    return str_in(strrchr(path_name(path), '.'), ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts",
                  ".jsx", ".tsx", ".py", ".pyc", ".pyz", ".rb", ".pl", ".php", ".sh", ".bash",
                  ".jar", ".dll", ".lua", ".R", ".jl");
}

bool is_native(const char *path)
{
    scoped_buf struct buf start = { 0 };
    return read_start(path, NULL, 4, &start) && slice_is(buf_slice(&start), "\177ELF");
}

bool read_shebang(const char *path, struct strlist *out)
{
    scoped_buf struct buf start = { 0 };
    if (!read_start(path, NULL, KIB, &start) || !str_starts(buf_str(&start), "#!"))
        return false;
    buf_truncate(&start, strcspn(buf_str(&start), "\n"));
    split_words(buf_str(&start) + 2, BLANKS, out);
    return out->count > 0;
}

size_t skip_env(const struct strlist *words)
{
    if (words->count == 0 || !str_eq(path_name(words->items[0]), "env"))
        return 0;
    size_t at = 1;
    while (at < words->count && (words->items[at][0] == '-' || strchr(words->items[at], '=')))
        at += str_in(words->items[at], "-u", "--unset", "-C", "--chdir") ? 2 : 1;
    return at < words->count ? at : 0;
}

void split_shell_code(const char *code, struct strlist *out)
{
    scoped_strlist struct strlist lines = { 0 };
    split_words(code, "\n", &lines);
    strlist_each(line, &lines) {
        if (line[strspn(line, BLANKS)] == '#')
            continue;
        while (*(line += strspn(line, BLANKS ";&|()<>`="))) {
            bool quoted = *line == '"' || *line == '\'';
            size_t len = quoted ? strcspn(line + 1, *line == '"' ? "\"" : "'")
                                : strcspn(line, BLANKS ";&|()<>`=\"'");
            if (len > 0)
                strlist_add_owned(out, xstrndup(line + quoted, len));
            line += quoted + len;
            line += quoted && *line;
        }
    }
}

void read_shell_code(const char *path, struct strlist *out)
{
    scoped_buf struct buf code = { 0 };
    if (read_start(path, NULL, 32 * KIB, &code))
        split_shell_code(buf_str(&code), out);
}
