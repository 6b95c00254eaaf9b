#include "probes/arguments/values.h"

#include <ctype.h>

#include "probes/arguments/paths.h"
#include "probes/arguments/words.h"
#include "proto/base/alloc.h"
#include "proto/workspace.h"

#define FREE_TEXT "sample*{}"
#define SAMPLE_URL "https://www.sample.example/page*{}"
#define SAMPLE_HOST "www{}.sample.example"
#define SAMPLE_EMAIL "user*{}@sample.example"

/* In a text, * takes the mark, {} the variant's number and any padding, and {7} counts up from 7.
 * FILE, FOLDER, PATH and DESTINATION stand for the samples. */
struct text_rule {
    const char *words, *text;
    bool insist;
};

static const struct text_rule formats[] = {
    { "uri url iri uri-reference iri-reference uri-template", SAMPLE_URL, true },
    { "email idn-email", SAMPLE_EMAIL, true },
    { "hostname idn-hostname", SAMPLE_HOST, true },
    { "ipv4 ip", "192.0.2.{1}", true },
    { "ipv6", "2001:db8::{1}", true },
    { "cidr cidrv4", "192.0.2.{0}/32", true },
    { "file-path", "FILE", true },
    { "directory-path", "FOLDER", true },
    { "path", "PATH", true },
    { "date-time", "{2024}-01-15T12:00:00Z", false },
    { "date", "{2024}-01-15", false },
    { "time", "12:{10}:00Z", false },
    { "duration", "PT{1}S", false },
    { "uuid guid uuid4", "123e4567-e89b-42d3-a456-{426614174000}", false },
    { "json-pointer", "/sample{}", false },
    { "relative-json-pointer", "0/sample{}", false },
    { "byte base64 base64url", "c2FtcGxl{1000}", false },
    { "int32 int64 uint32 uint64 decimal", "{1}", false },
};

static const struct text_rule names[] = {
    { "url uri link href endpoint website webhook", SAMPLE_URL, true },
    { "email mail recipient cc bcc", SAMPLE_EMAIL, true },
    { "host hostname domain", SAMPLE_HOST, true },
    { "ip", "192.0.2.{1}", true },
    { "phone", "+1202555{0100}", true },
    { "command cmd", "echo sample*{}", true },
    { "file filename filepath", "FILE", true },
    { "dir directory directories folder cwd workdir root", "FOLDER", true },
    { "path", "PATH", true },
    { "destination dest", "DESTINATION", true },
    { "pid", "{4194305}", true },
    { "sql", "SELECT {1}", false },
    { "script expression", "{1}", false },
    { "timezone tz", "Etc/UTC", false },
    { "date day", "{2024}-01-15", false },
    { "time", "12:{10}", false },
    { "datetime timestamp since until", "{2024}-01-15T12:00:00Z", false },
    { "uuid guid", "123e4567-e89b-42d3-a456-{426614174000}", false },
    { "id iid number count limit page index", "{1}", false },
    { "version", "1.0.{0}", false },
    { "branch ref", "main{}", false },
    { "revision rev commit sha commitish", "HEAD", false },
    { "language lang locale", "en", false },
    { "country", "US", false },
    { "currency", "USD", false },
    { "color colour", "#{336699}", false },
    { "selector", "body", false },
    { "json", "[{1}]", false },
    { "name title text content message description", FREE_TEXT, false },
};

/* What an edit looks for, and a replacement that leaves it to be found again. */
static const struct text_rule edits[] = {
    { "old", SAMPLE_WORD "{}", false },
    { "new", SAMPLE_WORD " " FREE_TEXT, false },
};

static const struct text_rule plain_text = { "", FREE_TEXT, false };

static const struct number_rule {
    const char *words;
    double number;
    bool insist;
} numbers[] = {
    /* Above the kernel's highest, so that it names no process. */
    { "pid", 4194305, true },
    { "timeout", 5, false },
    { "duration delay wait sleep interval time second sec minute ms step count", 1, true },
    { "offset skip index", 0, false },
    { "port", 8080, false },
    { "year", 2024, false },
    { "width height", 100, false },
};

static const struct text_rule *find_rule(const struct text_rule *rules, size_t count,
                                         const char *word)
{
    for (size_t i = 0; i < count; i++)
        if (words_among(word, rules[i].words))
            return &rules[i];
    return NULL;
}

/* A recipient is a mail address or a phone number, as its description or else its tool says. */
static const struct text_rule *address_rule(const struct purpose *purpose)
{
    const char *const clues[] = { purpose->description, purpose->owner };

    for (size_t i = 0; i < ARRAY_LEN(clues); i++) {
        if (words_mention(clues[i], "mail email gmail smtp"))
            return find_rule(names, ARRAY_LEN(names), "email");
        if (words_mention(clues[i], "phone sms mms whatsapp"))
            return find_rule(names, ARRAY_LEN(names), "phone");
    }
    return NULL;
}

/* The last word that means something decides: a "file_id" is an id. Only "name" gives way to what
 * it follows, as in "host_name". */
static const struct text_rule *text_rule(const struct purpose *purpose)
{
    scoped_strlist struct strlist words = { 0 };
    const struct text_rule *rule = find_rule(formats, ARRAY_LEN(formats), purpose->format);

    words_of_name(purpose->name, &words);
    if (!rule && words.count == 1 && words_among(words.items[0], "recipient"))
        rule = address_rule(purpose);
    if (!rule && words.count == 2 && words_among(words.items[1], "text string str"))
        rule = find_rule(edits, ARRAY_LEN(edits), words.items[0]);
    for (size_t i = words.count; !rule && i-- > 0;)
        if (i == 0 || !words_among(words.items[i], "name"))
            rule = find_rule(names, ARRAY_LEN(names), words.items[i]);
    if (!rule && words_mention(purpose->name, "source src target") &&
        words_mention(purpose->owner, "file"))
        rule = find_rule(names, ARRAY_LEN(names), "file");
    if (!rule && words_mention(purpose->name, "to from sender receiver"))
        rule = address_rule(purpose);
    if (!rule && words_mention(purpose->owner, "git") &&
        words_mention(purpose->name, "object target source upstream onto base"))
        rule = find_rule(names, ARRAY_LEN(names), "branch");
    return rule ? rule : &plain_text;
}

/* Whether the text stands for a path, which is then written. */
static bool add_path(const struct purpose *purpose, const char *text, unsigned variant,
                     struct buf *out)
{
    static const char *const kinds[] = {
        [PATH_FILE] = "FILE",
        [PATH_FOLDER] = "FOLDER",
        [PATH_EITHER] = "PATH",
        [PATH_DESTINATION] = "DESTINATION",
    };
    for (size_t kind = 0; kind < ARRAY_LEN(kinds); kind++)
        if (str_eq(text, kinds[kind])) {
            paths_add(purpose, (enum path_kind)kind, variant, out);
            return true;
        }
    return false;
}

char *values_text(const struct purpose *purpose, unsigned variant, size_t length)
{
    struct buf out = { 0 };
    const char *text = text_rule(purpose)->text;

    if (add_path(purpose, text, variant, &out))
        text = "";
    size_t before = strcspn(text, "*{");
    bool marked = text[before] == '*';
    const char *gap = text + before + marked, *after = *gap ? strchr(gap, '}') + 1 : gap;

    buf_add(&out, text, before);
    if (marked && purpose->place != MARK_NOWHERE)
        buf_add_str(&out, marks_at(purpose->place).text);
    if (after - gap > 2)
        buf_printf(&out, "%0*lld", (int)(after - gap - 2), strtoll(gap + 1, NULL, 10) + variant);
    else if (variant > 0)
        buf_printf(&out, "%u", variant);
    for (size_t rest = strlen(after); out.len + rest < length;)
        buf_add_char(&out, after - gap > 2 ? '0' : 'a');
    buf_add_str(&out, after);
    return buf_take(&out);
}

bool values_is_free_text(const struct purpose *purpose)
{
    return str_eq(text_rule(purpose)->text, FREE_TEXT);
}

bool values_is_recipient(const char *owner, const char *name)
{
    scoped_strlist struct strlist words = { 0 };

    words_of_name(name, &words);
    return words.count > 0 && words_among(words.items[0], "to recipient") &&
           (words.count == 1 ||
            words_among(words.items[1], "email address addresses recipient number phone")) &&
           words_mention(owner, "send forward notify invite compose");
}

bool values_is_wait(const char *name)
{
    return words_mention(name, "duration delay wait sleep") || words_end_in(name, "second sec");
}

bool values_is_best_omitted(const char *name)
{
    return words_mention(name, "cursor token password passphrase secret credential auth proxy "
                               "endpoint host hostname server registry header env shell") ||
           (words_mention(name, "api base instance") && words_end_in(name, "url uri key"));
}

static const struct number_rule *number_rule(const struct purpose *purpose)
{
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        if (words_mention(purpose->name, numbers[i].words))
            return &numbers[i];
    return NULL;
}

double values_number(const struct purpose *purpose)
{
    const struct number_rule *rule = number_rule(purpose);

    /* Long enough that the outcome doesn't depend on the machine's load. */
    if (words_mention(purpose->name, "timeout") &&
        (words_mention(purpose->name, "ms milli millisecond") ||
         words_mention(purpose->description, "ms millisecond")))
        return 2000;
    return rule ? rule->number : 1;
}

bool values_insist(const struct purpose *purpose, const char *type)
{
    const struct number_rule *rule = number_rule(purpose);

    if (str_in(type, "integer", "number"))
        return rule && rule->insist;
    return str_in(type, "string", "array") && text_rule(purpose)->insist;
}

static bool names_a_place(const cJSON *value)
{
    const char *text = json_string(value);

    json_each(item, value)
        if (names_a_place(item))
            return true;
    if (!text)
        return false;
    size_t dots = 0;
    for (const char *dot = text; (dot = strchr(dot, '.')); dot++)
        if (isalpha((uint8_t)dot[1]) || ++dots == 3)
            return true;
    return strpbrk(text, "/\\~@$") || strstr(text, "::");
}

bool values_distrust(const cJSON *offered)
{
    if (cJSON_IsNumber(offered) || cJSON_IsBool(offered))
        return false;
    return (!json_first(offered) && slice_str(json_string(offered)).len == 0) ||
           names_a_place(offered);
}
