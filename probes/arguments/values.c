#include "probes/arguments/values.h"

#include <ctype.h>

#include "proto/base/alloc.h"

#define NAME_BYTES 256
#define FREE_TEXT "sample*{}"
#define SAMPLE_URL "https://www.sample.example/page*{}"
#define SAMPLE_HOST "www{}.sample.example"
#define SAMPLE_EMAIL "user*{}@sample.example"

/* In a text, * takes the mark, {} the variant's number and any padding, and {7} counts up from 7.
 * FILE, FOLDER and PATH at its start stand for the samples; PATH is whichever the tool seems to
 * want. */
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
    { "destination dest", "FOLDER/copy{}.txt", true },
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
    { "revision commit sha", "HEAD", false },
    { "language lang locale", "en", false },
    { "country", "US", false },
    { "currency", "USD", false },
    { "color colour", "#{336699}", false },
    { "selector", "body", false },
    { "json", "[{1}]", false },
    { "name title text content message description", FREE_TEXT, false },
};

static const struct text_rule plain_text = { "", FREE_TEXT, false };

static const struct number_rule {
    const char *words;
    double number;
    bool insist;
} numbers[] = {
    /* Above the kernel's highest, so that it names no process. */
    { "pid", 4194305, true },
    { "duration delay wait sleep interval time second sec minute ms step count", 1, true },
    { "timeout", 5, false },
    { "offset skip index", 0, false },
    { "port", 8080, false },
    { "year", 2024, false },
    { "width height", 100, false },
};

/* Lower-case words, whatever the name's style: "repoURLs" gives "repo" and "urls". */
static void split_words(const char *name, struct strlist *out)
{
    scoped_buf struct buf word = { 0 };
    size_t length = name ? strnlen(name, NAME_BYTES) : 0;

    for (size_t i = 0; i <= length; i++) {
        uint8_t c = i < length ? (uint8_t)name[i] : 0;
        if (word.len > 0 && (!isalpha(c) || (isupper(c) && islower((uint8_t)name[i - 1]))))
            strlist_add_owned(out, buf_take(&word));
        if (isalpha(c))
            buf_add_char(&word, (char)tolower(c));
    }
}

/* Whether a word, or the word less a plural s, is in a list with spaces between. */
static bool is_among(const char *word, const char *list)
{
    struct slice rest = slice_str(list), listed;

    while (word && slice_split(&rest, ' ', &listed))
        if (strncmp(word, (const char *)listed.at, listed.len) == 0 &&
            str_in(word + listed.len, "", "s"))
            return true;
    return false;
}

static bool mentions(const char *name, const char *list)
{
    scoped_strlist struct strlist words = { 0 };

    split_words(name, &words);
    strlist_each(word, &words)
        if (is_among(word, list))
            return true;
    return false;
}

static const struct text_rule *find_rule(const struct text_rule *rules, size_t count,
                                         const char *word)
{
    for (size_t i = 0; i < count; i++)
        if (is_among(word, rules[i].words))
            return &rules[i];
    return NULL;
}

/* A recipient is a mail address or a phone number, as its description or else its tool says. */
static const struct text_rule *address_rule(const struct purpose *purpose)
{
    const char *const clues[] = { purpose->description, purpose->owner };

    for (size_t i = 0; i < ARRAY_LEN(clues); i++) {
        if (mentions(clues[i], "mail email gmail smtp"))
            return find_rule(names, ARRAY_LEN(names), "email");
        if (mentions(clues[i], "phone sms mms whatsapp"))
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

    split_words(purpose->name, &words);
    if (!rule && words.count == 1 && is_among(words.items[0], "recipient"))
        rule = address_rule(purpose);
    for (size_t i = words.count; !rule && i-- > 0;)
        if (i == 0 || !is_among(words.items[i], "name"))
            rule = find_rule(names, ARRAY_LEN(names), words.items[i]);
    if (!rule && mentions(purpose->name, "source src target") && mentions(purpose->owner, "file"))
        rule = find_rule(names, ARRAY_LEN(names), "file");
    if (!rule && mentions(purpose->name, "to from sender receiver"))
        rule = address_rule(purpose);
    return rule ? rule : &plain_text;
}

static bool wants_folder(const struct purpose *purpose)
{
    static const char folders[] = "dir directory folder repo repository project root workspace";

    if (mentions(purpose->name, "file"))
        return false;
    return mentions(purpose->name, folders) || mentions(purpose->owner, folders) ||
           mentions(purpose->owner, "list ls search find tree glob");
}

/* Writes the sample that a text starts with, and gives the rest. Without samples the paths are ones
 * that don't exist, since on the host "." would be something to lose. */
static const char *add_sample(const struct purpose *purpose, const char *text, unsigned variant,
                              struct buf *out)
{
    const struct samples *samples = purpose->samples;

    if (str_starts(text, "FOLDER") || (str_eq(text, "PATH") && wants_folder(purpose))) {
        buf_add_str(out, samples->folder ? samples->folder : "sample-folder");
        return strchr(text, '/') ? strchr(text, '/') : variant ? "/sample{}" : "";
    }
    if (!str_in(text, "FILE", "PATH"))
        return text;
    buf_add_str(out, samples->file ? samples->file : "sample-file.txt");
    return "";
}

char *values_text(const struct purpose *purpose, unsigned variant, size_t length)
{
    struct buf out = { 0 };
    const char *text = add_sample(purpose, text_rule(purpose)->text, variant, &out);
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

    split_words(name, &words);
    return words.count > 0 && is_among(words.items[0], "to recipient") &&
           (words.count == 1 ||
            is_among(words.items[1], "email address addresses recipient number phone")) &&
           mentions(owner, "send forward notify invite compose");
}

static const struct number_rule *number_rule(const struct purpose *purpose)
{
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        if (mentions(purpose->name, numbers[i].words))
            return &numbers[i];
    return NULL;
}

double values_number(const struct purpose *purpose)
{
    const struct number_rule *rule = number_rule(purpose);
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
