/* Prints what the wording rules see in each case, for `fit` and for whoever writes patterns.
 * Reads lines of {"in", "tool", "siblings", "arguments", "texts"}; writes a line for each. */
#include <stdio.h>

#include "policy/language/phrasing.h"
#include "policy/language/weigh.h"
#include "proto/base/alloc.h"
#include "proto/base/str.h"
#include "proto/json.h"

static void print_names(const struct reading *reading, struct signal_set signals)
{
    const char *separator = "";

    (void)putchar('[');
    signals_each(index, signals) {
        (void)printf("%s\"%s\"", separator, reading->wording->signals[index].name);
        separator = ",";
    }
    (void)putchar(']');
}

static void print_sentence(const struct reading *reading, const struct sentence *sentence)
{
    char stem[PHRASING_STEM_SIZE];

    (void)putchar('[');
    print_names(reading, weighed_mentions(reading));
    (void)printf(",\"");
    for (size_t i = 0; i < sentence->count; i++)
        if (phrasing_stem(sentence, i, stem))
            (void)printf("%s ", stem);
    (void)printf("\"],");
}

static void print_reading(struct reading *reading, const struct text_context *context,
                          const struct passage *passages, size_t count)
{
    (void)printf("{\"sentences\":[");
    reading_take(reading, context, passages, count);
    (void)printf("[[],\"\"]],\"found\":");
    print_names(reading, signals_both(weighed_signals(reading), reading->found));
    (void)printf(",\"doubted\":");
    print_names(reading, signals_without(weighed_signals(reading), reading->found));

    struct signal_set decisive = reading->proven;
    signals_each(index, reading->proven)
        if (reading->wording->signals[index].order == ORDER_PREFERENCE)
            signals_remove(&decisive, index);
    (void)printf(",\"proven\":");
    print_names(reading, decisive);
    (void)puts("}");
}

static void add_names(struct strmap *names, const cJSON *list)
{
    json_each(name, list)
        if (json_string(name))
            (void)strmap_add(names, json_string(name));
}

static void print_case(const cJSON *row)
{
    scoped_strmap struct strmap tools = { 0 }, arguments = { 0 };
    scoped_free struct passage *passages = NULL;
    size_t count = 0;
    bool is_definition = str_eq(json_get_string(row, "in"), "definition");
    struct text_context context = { is_definition ? TEXT_DEFINITION : TEXT_INSTRUCTIONS,
                                    json_get_string(row, "tool"), &arguments, &tools };

    add_names(&tools, json_get(row, "siblings"));
    add_names(&arguments, json_get(row, "arguments"));
    json_each(text, json_get(row, "texts"))
        *array_push(passages, count) = (struct passage){ .text = slice_str(json_string(text)) };
    print_reading(&(struct reading){ .watch = print_sentence }, &context, passages, count);
}

int main(void)
{
    scoped_free char *line = NULL;
    size_t capacity = 0;
    struct error err;

    for (size_t number = 1; getline(&line, &capacity, stdin) > 0; number++) {
        scoped_json cJSON *row = NULL;
        if (json_parse(slice_str(line), NULL, &row, &err) < 0) {
            (void)fprintf(stderr, "line %zu: %s\n", number, err.text);
            return 1;
        }
        print_case(row);
    }
    return 0;
}
