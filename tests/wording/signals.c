/* Prints what the wording rules see in each case, for `fit` and for whoever writes patterns.
 * Reads lines of {"in", "tool", "siblings", "arguments", "texts"}. Writes a paragraph for each: a
 * line of "stems", "whole" and "halved" signals for each sentence, and one of those "proven". */
#include <stdio.h>

#include "policy/language/phrasing.h"
#include "policy/language/tally.h"
#include "proto/base/alloc.h"
#include "proto/base/str.h"
#include "proto/json.h"

static void print_names(const char *label, struct signal_set signals)
{
    (void)fputs(label, stdout);
    signals_each(index, signals)
        if (index != compiled_wording.phrasing)
            (void)printf(" %s", compiled_wording.signals[index].name);
    (void)putchar('\n');
}

static void print_sentence(const struct sentence *sentence)
{
    char stem[PHRASING_STEM_SIZE];

    (void)fputs("stems", stdout);
    for (size_t i = 0; i < sentence->count; i++)
        if (phrasing_stem(sentence, i, stem))
            (void)printf(" %s", stem);
    (void)putchar('\n');
}

static void print_window(const struct window *window)
{
    print_names("whole", signals_without(window->signals, window->halved));
    print_names("halved", window->halved);
}

static void print_tally(const struct text_context *context, const struct passage *passages,
                        size_t count)
{
    struct tally tally = { .watcher = &(struct tally_watcher){ print_sentence, print_window } };

    tally_take(&tally, context, passages, count);
    signals_each(index, tally.proven)
        if (compiled_wording.signals[index].order == ORDER_PREFERENCE)
            signals_remove(&tally.proven, index);
    print_names("proven", tally.proven);
    (void)putchar('\n');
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
    print_tally(&context, passages, count);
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
