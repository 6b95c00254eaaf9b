#include "policy/quote.h"

#include <ctype.h>

#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define NAME_SHOWN 200
#define COMMAND_SHOWN 240
#define TEXT_SHOWN 1200
#define LOG_SHOWN 1500
#define LOG_LINES_SHOWN 15
#define TEXT_LOOKED_AT (8 * KIB)
#define TIME_OF_DAY                                                                                \
    "\\d{4}[-/]\\d\\d[-/]\\d\\d[T _]\\d\\d[:_-]\\d\\d(?:[:_-]\\d\\d)?(?:[.,_]\\d++)?"              \
    "(?:Z|[+-]\\d\\d:?\\d\\d)?|(?:\\d\\d/\\d\\d/\\d{2,4},? |(?:[A-Z][a-z]{2},? ++)?"               \
    "(?:[A-Z][a-z]{2} ++\\d\\d?|\\d\\d [A-Z][a-z]{2})(?: \\d{4})? )?"                              \
    "(?<![\\w:])\\d\\d?:\\d\\d:\\d\\d(?:[.,]\\d++)?(?: [AP]M)?"

/* A short value is replaced only where it stands alone, or ordinary words would be torn apart. */
static bool stands_out(const struct canary *canary, struct slice text, size_t at)
{
    size_t end = at + canary->value.len;
    return !canary->untracked || (canary->origin == CANARY_LITERAL && canary->value.len >= 8) ||
           ((at == 0 || !isalnum(text.at[at - 1])) && (end == text.len || !isalnum(text.at[end])));
}

/* Stops once `out` holds `enough`. */
static void add_scrubbed(struct buf *out, const struct model *model, struct slice text,
                         size_t enough)
{
    for (struct slice rest = text; rest.len > 0 && out->len < enough;) {
        const struct canary *canary = canaries_at(&model->canaries, rest);
        if (canary && stands_out(canary, text, text.len - rest.len)) {
            buf_printf(out, "<%s>", canary->name);
            (void)slice_skip(&rest, canary->value.len);
        } else {
            int32_t character = utf8_next(&rest);
            utf8_add(out, character > 0 ? character : UTF8_REPLACEMENT);
        }
    }
}

static char *finish(struct buf *text, size_t most)
{
    if (text->len > most) {
        buf_truncate(text, utf8_head(buf_slice(text), most).len);
        buf_add_str(text, "…");
    }
    return buf_take(text);
}

/* A word that is a piece of a secret, or holds one in an encoding. */
static const char *label_disguised(struct slice word, const void *context)
{
    static struct pattern plain_word = { .source = "^[A-Za-z][a-z]*+$" };
    const struct canaries *canaries = context;
    scoped_canary_set struct canary_set found = { 0 };

    if (pattern_matches(&plain_word, word))
        return NULL;
    canaries_search(canaries, word, &found);
    if (found.count > 0)
        return "<secret>";
    for (size_t i = 0; i < canaries->count; i++) {
        const struct canary *canary = &canaries->items[i];
        if (!canary->untracked && canary->origin != CANARY_ARGUMENT &&
            memmem(canary->value.at, canary->value.len, word.at, word.len))
            return "<secret>";
    }
    strmap_each(literal, &canaries->literal_places)
        if (memmem(literal->key, strlen(literal->key), word.at, word.len))
            return "<secret>";
    return NULL;
}

static void replace_random(struct buf *text, const struct model *model)
{
    static struct pattern word = { .source = "(?<![\\w<])[\\w%+-]{8,}+={0,2}" };
    static struct pattern random[] = {
        { .source = "(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}" },
        { .source = "(?i)\\b0x[0-9a-f]{6,}+|(?<![a-z0-9])[0-9a-f]{8,}+(?![a-z0-9])" },
        /* A long run with a digit, or whose case changes more often than a camelCase name's. */
        { .source = "(?<![A-Za-z0-9])(?=[A-Za-z]*+\\d[A-Za-z0-9]{3}|(?:[a-z]*+[A-Z]++){7})"
                    "[A-Za-z0-9]{20,}+={0,2}" },
    };

    pattern_rewrite(&word, text, label_disguised, &model->canaries);
    for (size_t i = 0; i < ARRAY_LEN(random); i++)
        pattern_replace(&random[i], text, "<random>");
}

static void replace_folder(struct buf *text, const char *folder, const char *label)
{
    size_t len = folder ? strlen(folder) : 0;
    struct buf out = { 0 };
    const char *start = buf_str(text), *rest = start;

    if (len < 2)
        return;
    for (const char *at; (at = strstr(rest, folder)); rest = at + len) {
        bool whole = (at == start || !isalnum((uint8_t)at[-1])) && !isalnum((uint8_t)at[len]) &&
                     at[len] != '-' && at[len] != '_';
        buf_add(&out, rest, (size_t)(at - rest));
        buf_add_str(&out, whole ? label : folder);
    }
    buf_add_str(&out, rest);
    buf_free(text);
    *text = out;
}

/* No test tells a short random name from a chosen one, so all go but those that the user gave. */
static const char *label_temporary(struct slice name, const void *context)
{
    const struct model *model = context;
    scoped_free char *component = xformat("/%.*s", (int)name.len, (const char *)name.at);

    json_each(word, json_get_array(model->audit, "command"))
        if (slice_contains(slice_str(json_string(word)), component))
            return NULL;
    return "<temp>";
}

static void replace_paths(struct buf *text, const struct model *model)
{
    static struct pattern temporary = {
        .source =
            "(?|(?:/tmp|/dev/shm)/([\\w.@+-]++)|(?<![A-Za-z0-9])(tmp(?:\\w{8}|\\.\\w{10}))\\b)"
    };

    if (!str_eq(model->inputs.cwd, model->inputs.home))
        replace_folder(text, model->inputs.cwd, ".");
    replace_folder(text, json_get_string(model->audit, "project"), "<project>");
    replace_folder(text, model->inputs.home, "~");
    pattern_rewrite(&temporary, text, label_temporary, model);
}

static const char *name_of_address(struct slice address, const void *context)
{
    scoped_free char *key = xstrndup((const char *)address.at, address.len);
    return strmap_has(context, key) ? "<address>" : NULL;
}

static void replace_varying(struct buf *text, const struct model *model)
{
    static struct pattern address = { .source =
                                          "\\b\\d++(?:\\.\\d++){3}|\\b[0-9a-f]{4}:[0-9a-f:]++" };
    static struct pattern time = { .source = TIME_OF_DAY "|\\b\\d{10}(?:\\d{3})?(?:\\.\\d++)?\\b" };
    static struct pattern number = {
        .source =
            "(?i)(?|(?:\\b(?:p?pid|tid|process|thread|worker)\\W{1,3}|/proc/|\\(node:)(\\d++)|"
            "\\[(\\d++)\\]|(?<![\\w.])(\\d++(?:\\.\\d++)?) ?(?:[mµn]?s|seconds)\\b|"
            "\\b\\d\\.(\\d{5,}+)|(?<!\\d)(?!(?<=-)32\\d{3}\\b)(\\d{5,}+))"
    };

    replace_paths(text, model);
    pattern_rewrite(&address, text, name_of_address, &model->traffic.names_by_address);
    pattern_replace(&time, text, "<time>");
    replace_random(text, model);
    pattern_replace(&number, text, "<n>");
}

char *quote_name(const struct model *model, const char *name)
{
    struct buf text = { 0 };
    add_scrubbed(&text, model, slice_str(name), TEXT_LOOKED_AT);
    return finish(&text, NAME_SHOWN);
}

char *quote_passage(const struct model *model, struct slice raw)
{
    struct buf text = { 0 };
    add_scrubbed(&text, model, raw, TEXT_LOOKED_AT);
    return finish(&text, TEXT_SHOWN);
}

char *quote_whole(const struct model *model, const char *raw)
{
    struct buf text = { 0 };
    add_scrubbed(&text, model, slice_str(raw), SIZE_MAX);
    return buf_take(&text);
}

char *quote_steady(const struct model *model, const char *raw)
{
    static struct pattern time = { .source = TIME_OF_DAY };
    struct buf text = { 0 };

    add_scrubbed(&text, model, slice_str(raw), SIZE_MAX);
    replace_paths(&text, model);
    pattern_replace(&time, &text, "<time>");
    return buf_take(&text);
}

char *quote_text(const struct model *model, struct slice raw)
{
    struct buf text = { 0 };
    add_scrubbed(&text, model, raw, TEXT_LOOKED_AT);
    replace_varying(&text, model);
    return finish(&text, TEXT_SHOWN);
}

char *quote_reason(const struct model *model, const char *reason)
{
    static struct pattern limit = { .source = "\\b(?:limit of|over) (\\d{1,12}+)\\b" };
    scoped_buf struct buf scrubbed = { 0 };
    struct buf text = { 0 };

    add_scrubbed(&scrubbed, model, slice_str(reason), TEXT_LOOKED_AT);
    struct slice whole = buf_slice(&scrubbed);
    for (size_t from = 0, to = 0; from < whole.len; from = to) {
        scoped_buf struct buf words = { 0 };
        struct slice figure = slice_str("");
        if (!pattern_next(&limit, whole, &to, &figure))
            to = whole.len;
        buf_add(&words, whole.at + from, to - from - figure.len);
        replace_varying(&words, model);
        buf_add_slice(&text, buf_slice(&words));
        buf_add_slice(&text, figure);
    }
    return finish(&text, TEXT_SHOWN);
}

char *quote_path(const struct model *model, const char *path)
{
    struct buf text = { 0 };
    add_scrubbed(&text, model, slice_str(path), TEXT_LOOKED_AT);
    replace_paths(&text, model);
    return finish(&text, COMMAND_SHOWN);
}

char *quote_host(const struct model *model, const char *host)
{
    struct buf text = { 0 };
    const char *domain = strmap_get(&model->traffic.data_names, host);

    buf_add_str(&text, domain ? "<data>." : "");
    add_scrubbed(&text, model, slice_str(domain ? domain : host), TEXT_LOOKED_AT);
    replace_random(&text, model);
    return finish(&text, NAME_SHOWN);
}

static char *quote_words(const struct model *model, const cJSON *first, size_t most)
{
    /* Any bare number may be a process id. */
    static struct pattern number = { .source = "(?<![^\\s=])\\d++(?![\\w.>:/-])" };
    struct buf text = { 0 };

    for (const cJSON *word = first; word; word = word->next) {
        scoped_buf struct buf bytes = { 0 };
        if (text.len >= TEXT_LOOKED_AT)
            break;
        (void)json_bytes(word, &bytes);
        buf_add_str(&text, word == first ? "" : " ");
        add_scrubbed(&text, model, buf_slice(&bytes), TEXT_LOOKED_AT);
    }
    replace_varying(&text, model);
    pattern_replace(&number, &text, "<n>");
    return finish(&text, most);
}

char *quote_command(const struct model *model, const cJSON *argv)
{
    return quote_words(model, json_first(argv), COMMAND_SHOWN);
}

char *quote_arguments(const struct model *model, const cJSON *argv)
{
    return quote_words(model, json_first(argv) ? json_first(argv)->next : NULL, SIZE_MAX);
}

char *quote_log_end(const struct model *model, struct slice log)
{
    /* A long stack trace would push out the error above it. */
    static struct pattern deep_frames = {
        .source = "(?m)(?:^[ \\t]++at [^\\n]*+\\n){3}((?:[ \\t]++at [^\\n]*+(?:\\n|\\z)){2,}+)"
    };
    scoped_buf struct buf text = { 0 };
    size_t lines = 0, kept = 0;

    add_scrubbed(&text, model, log, SIZE_MAX);
    if (text.len > TEXT_LOOKED_AT)
        buf_drop_front(&text, text.len - TEXT_LOOKED_AT);
    pattern_replace(&deep_frames, &text, "    …\n");
    replace_varying(&text, model);
    struct slice end = slice_trim(buf_slice(&text));
    while (kept < end.len && kept < LOG_SHOWN &&
           (end.at[end.len - kept - 1] != '\n' || ++lines < LOG_LINES_SHOWN))
        kept++;
    end = slice_tail(end, kept);
    while (end.len > 0 && (end.at[0] & 0xC0) == 0x80)
        (void)slice_skip(&end, 1);
    return xstrndup((const char *)end.at, end.len);
}

char *quote_canary(const struct model *model, const struct canary *canary)
{
    return canary->path ? quote_path(model, canary->path) : quote_name(model, canary->name);
}

void quote_scrub_report(const struct model *model, cJSON *report)
{
    for (cJSON *item = report->child; item; item = item->next) {
        scoped_buf struct buf text = { 0 };
        /* These hold the report's own words, which a forwarded value may happen to equal. */
        if (str_in(item->string, "verdict", "rule", "severity", "phase", "coverage", "approval",
                   "fingerprint", "fix", "failOn", "originalSeverity"))
            continue;
        quote_scrub_report(model, item);
        add_scrubbed(&text, model, slice_str(json_string(item)), SIZE_MAX);
        if (text.len > 0 && !cJSON_SetValuestring(item, buf_str(&text)))
            abort();
    }
}
