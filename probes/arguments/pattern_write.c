/* Walks a parsed pattern, making its choices from a seeded sequence. */
#include "probes/arguments/pattern_tree.h"

#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

struct writer {
    struct work *work;
    unsigned attempt;
    uint64_t random;
    size_t spare; /* characters still to be added by repeating more than is needed */
    int32_t *text;
    size_t length;
    struct {
        size_t start, end;
    } groups[PATTERN_GROUPS];
};

static size_t choose(struct writer *writer, size_t count)
{
    if (writer->attempt == 0)
        return 0;
    writer->random = writer->random * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(writer->random >> 33) % count;
}

static void write_character(struct writer *writer, int32_t character)
{
    if (work_spend(writer->work, 1))
        *array_push(writer->text, writer->length) = character;
}

static void write_repeats(struct writer *writer, const struct pattern *node);

static void write_once(struct writer *writer, const struct pattern *node)
{
    size_t start = writer->length;

    switch (node->kind) {
    case PATTERN_CHARACTER:
        if (node->character_count > 0)
            write_character(writer, node->characters[choose(writer, node->character_count)]);
        break;
    case PATTERN_BACKREFERENCE:
        for (size_t i = writer->groups[node->group].start;
             i < writer->groups[node->group].end && writer->text && writer->work->left > 0; i++)
            write_character(writer, writer->text[i]);
        break;
    case PATTERN_SEQUENCE:
        for (size_t i = 0; i < node->child_count; i++)
            write_repeats(writer, node->children[i]);
        break;
    case PATTERN_LOOKAHEAD:
        /* Writing it out often satisfies both it and what follows. */
        if (writer->attempt % 2 == 1)
            write_repeats(writer, node->children[choose(writer, node->child_count)]);
        break;
    case PATTERN_CHOICE:
        write_repeats(writer, node->children[choose(writer, node->child_count)]);
        writer->groups[node->group].start = start;
        writer->groups[node->group].end = writer->length;
        break;
    }
}

static void write_repeats(struct writer *writer, const struct pattern *node)
{
    for (size_t count = 0; count < node->most && work_spend(writer->work, 1); count++) {
        size_t before = writer->length, spare = writer->spare;
        bool needed = count < node->least;

        /* Some attempts leave the spare characters to a later repeat. */
        if (!needed && (spare == 0 || (writer->attempt % 4 == 3 && choose(writer, 3) == 0)))
            return;
        write_once(writer, node);
        size_t added = writer->length - before;
        if (needed)
            continue;
        if (added == 0)
            return;
        writer->spare = added < spare ? spare - added : 0;
    }
}

static struct writer write_with_spare(const struct pattern *pattern, unsigned attempt, size_t spare,
                                      struct work *work)
{
    struct writer writer = { .work = work, .attempt = attempt, .random = attempt, .spare = spare };
    write_repeats(&writer, pattern);
    return writer;
}

void pattern_write(const struct pattern *pattern, unsigned attempt, size_t length,
                   struct work *work, struct buf *out)
{
    struct writer writer = write_with_spare(pattern, attempt, 0, work);

    if (writer.length < length) {
        free(writer.text);
        writer = write_with_spare(pattern, attempt, length - writer.length, work);
    }
    /* An unanchored pattern allows padding at one end or the other. */
    size_t padding = writer.length < length ? length - writer.length : 0;
    size_t front = attempt % 3 == 2 ? padding : 0;
    if (attempt % 3 == 1 || !work_spend(work, padding))
        padding = front = 0;
    for (size_t i = 0; i < writer.length + padding; i++)
        utf8_add(out, i >= front && i - front < writer.length ? writer.text[i - front] : 'a');
    free(writer.text);
}
