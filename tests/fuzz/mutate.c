#include "tests/fuzz/mutate.h"

#include "tests/fuzz/fuzz.h"

#define MOST_TEXT_GROWTH 64
#define SPARE_VALUES 256

/* Values of earlier inputs, with their keys, to graft into later ones. */
static cJSON *spares[SPARE_VALUES];

static size_t below(unsigned *seed, size_t bound)
{
    return (size_t)rand_r(seed) % bound;
}

struct choice {
    cJSON *parent, *value;
    size_t seen;
};

/* Every value below `parent` is equally likely. */
static void choose(cJSON *parent, struct choice *choice, unsigned *seed)
{
    for (cJSON *value = parent->child; value; value = value->next) {
        if (below(seed, ++choice->seen) == 0)
            *choice = (struct choice){ parent, value, choice->seen };
        choose(value, choice, seed);
    }
}

static void mutate_text(char **text)
{
    size_t len = strlen(*text), room = len + MOST_TEXT_GROWTH;

    *text = xrealloc(*text, room + 1, 1);
    (*text)[LLVMFuzzerMutate((uint8_t *)*text, len, room)] = '\0';
}

static cJSON *odd_value(unsigned *seed)
{
    static const char *const values[] = {
        "null", "true",   "false",  "0",     "1",          "2",           "-1",
        "0.5",  "1e-300", "-1e999", "1e999", "2147483647", "-2147483649", "9223372036854775807",
        "\"\"", "[]",     "{}",     "[[]]",  "[null]",     "[\"\"]",      "{\"base64\":\"AP8=\"}",
    };
    return json_parse_builtin(values[below(seed, ARRAY_LEN(values))]);
}

static void add(cJSON *parent, const char *key, cJSON *value)
{
    (void)json_put(parent, cJSON_IsObject(parent) ? key ?: "" : NULL, value);
}

/* cJSON's own replacing would lose the key. */
static void replace(struct choice at, cJSON *value)
{
    free(value->string);
    value->string = ptr_move(at.value->string);
    (void)cJSON_ReplaceItemViaPointer(at.parent, at.value, value);
}

static cJSON *copy_with_key(const cJSON *value)
{
    cJSON *copy = json_copy(value);
    free(copy->string);
    copy->string = value->string ? xstrdup(value->string) : NULL;
    return copy;
}

/* Prefers a spare that had the same key, since it has the right shape. */
static const cJSON *spare_for(const char *key, unsigned *seed)
{
    size_t start = below(seed, SPARE_VALUES);

    for (size_t i = 0; key && i < SPARE_VALUES; i++) {
        const cJSON *spare = spares[(start + i) % SPARE_VALUES];
        if (spare && str_eq(spare->string, key))
            return spare;
    }
    return spares[start];
}

static void change(struct choice at, unsigned *seed)
{
    const cJSON *spare = spare_for(below(seed, 2) ? at.value->string : NULL, seed);
    size_t way = below(seed, 12);

    if (way == 0)
        cJSON_Delete(cJSON_DetachItemViaPointer(at.parent, at.value));
    else if (way == 1)
        add(at.parent, at.value->string, json_copy(at.value));
    else if (way == 2 && at.value->string)
        mutate_text(&at.value->string);
    else if (way <= 4 && spare)
        add(at.parent, spare->string, json_copy(spare));
    else if (way <= 6 && spare)
        replace(at, json_copy(spare));
    else if (way > 7 && cJSON_IsString(at.value))
        mutate_text(&at.value->valuestring);
    else
        replace(at, odd_value(seed));
}

/* The input's values as the items of an array; NULL if any is malformed. */
static cJSON *read_values(struct slice text)
{
    scoped_json cJSON *values = json_new_array();
    cJSON *value = tree_of(text);

    if (value) {
        add(values, NULL, value);
        return ptr_move(values);
    }
    for (struct slice line; slice_split(&text, '\n', &line);) {
        if (!(value = tree_of(line)))
            return NULL;
        add(values, NULL, value);
    }
    return ptr_move(values);
}

size_t mutate_json(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    scoped_json cJSON *values = below(&seed, 8) ? read_values(slice_of(data, size)) : NULL;
    scoped_buf struct buf text = { 0 };
    struct choice kept = { 0 }, changed = { 0 };

    if (!values)
        return 0;
    choose(values, &kept, &seed);
    choose(values, &changed, &seed);
    if (!kept.value || !changed.value)
        return 0;
    cJSON **spare = &spares[below(&seed, SPARE_VALUES)];
    cJSON_Delete(*spare);
    *spare = copy_with_key(kept.value);
    change(changed, &seed);

    json_each(value, values) {
        json_print(&text, value, JSON_COMPACT);
        buf_add_char(&text, '\n');
    }
    if (text.len == 0 || text.len > max_size)
        return 0;
    memcpy(data, text.data, text.len);
    return text.len;
}
