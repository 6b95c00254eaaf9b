/* Prints what the wording rules see in each case, for `fit` and for whoever writes patterns.
 * Reads lines of {"in", "tool", "siblings", "arguments", "texts"}. Writes a paragraph for each, of
 * lines with tabs between their fields. Each sentence has its "place" (text, first byte, end, count
 * of words), "groups" of words, and "whole" and "halved" signals. The last line has those "proven".
 */
#include <stdio.h>

#include "policy/language/tally.h"
#include "policy/language/word_groups.h"
#include "proto/base/alloc.h"
#include "proto/base/str.h"
#include "proto/json.h"

static void print_names(const char *label, struct signal_set signals)
{
    (void)fputs(label, stdout);
    signals_each(index, signals)
        if (index != compiled_wording.phrasing)
            (void)printf("\t%s", compiled_wording.signals[index].name);
    (void)putchar('\n');
}

static void print_group(struct slice group, size_t first, size_t last, void *state)
{
    (void)first, (void)last, (void)state;
    (void)printf("\t%.*s", (int)group.len, group.at);
}

static void print_sentence(const struct sentence *sentence, size_t passage, const void *passages)
{
    struct slice words = span_words((struct span){ 0, sentence->count }, sentence);
    size_t start = (size_t)(words.at - ((const struct passage *)passages)[passage].text.at);

    (void)printf("place\t%zu\t%zu\t%zu\t%zu\ngroups", passage, start, start + words.len,
                 sentence->count);
    word_groups_visit(sentence, print_group, NULL);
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
    struct tally_watcher watcher = { print_sentence, print_window, passages };
    struct tally tally = { .watcher = &watcher };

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
