/* Writes a draft as constant C tables. */
#include <inttypes.h>

#include "policy/language/compiler/draft.h"
#include "proto/base/alloc.h"

static void write_string(struct buf *out, const char *text)
{
    buf_add_char(out, '"');
    for (const uint8_t *c = (const uint8_t *)text; *c; c++)
        buf_printf(out, *c < ' ' || *c > '~' || strchr("\"\\?", *c) ? "\\%03o" : "%c", *c);
    buf_add_str(out, "\",");
}

static void write_set(struct buf *out, const char *field, struct signal_set set)
{
    buf_printf(out, ".%s={{", field);
    for (size_t i = 0; i < ARRAY_LEN(set.words); i++)
        buf_printf(out, "%#" PRIx64 ",", set.words[i]);
    buf_add_str(out, "}},");
}

static void write_link(struct buf *out, const char *field, const struct draft *draft,
                       const struct phrase *phrase)
{
    if (phrase)
        buf_printf(out, ".%s=phrases+%td,", field, phrase - draft->phrases);
}

static void write_lexicon(struct buf *out, const struct lexicon_draft *lexicon)
{
    buf_add_str(out, "static const struct lexicon_node nodes[] = {\n");
    for (size_t i = 0; i < lexicon->node_count; i++) {
        const struct lexicon_node *node = &lexicon->nodes[i];
        buf_printf(out, "{%u,%u,%u,%u,%d},\n", node->child, node->sibling, node->entry, node->byte,
                   node->has_endings);
    }
    buf_add_str(out, "};\nstatic const struct lexicon_entry entries[] = {\n");
    for (size_t i = 0; i < lexicon->entry_count; i++) {
        const struct lexicon_entry *entry = &lexicon->entries[i];
        buf_printf(out, "{%u,%u,%d},\n", entry->term, entry->next, entry->is_alone);
    }
    buf_add_str(out, "};\n");
}

static void write_patterns(struct buf *out, const struct draft *draft)
{
    buf_add_str(out, "static const struct phrase phrases[] = {\n");
    for (size_t i = 0; i < draft->phrase_count; i++) {
        const struct phrase *phrase = &draft->phrases[i];
        buf_printf(out, "{%u,%u,%d,%d},\n", phrase->kind, phrase->value, phrase->to_child,
                   phrase->to_next);
    }
    buf_add_str(out, "};\nstatic const struct signal_pattern patterns[] = {\n");
    for (size_t i = 0; i < draft->pattern_count; i++) {
        const struct signal_pattern *pattern = &draft->patterns[i];
        buf_add_char(out, '{');
        write_link(out, "phrase", draft, pattern->phrase);
        buf_printf(out, ".signal=%u,.needs=%u},\n", pattern->signal, pattern->needs);
    }
    buf_add_str(out, "};\n");
}

static void write_signals(struct buf *out, const struct draft *draft)
{
    buf_add_str(out, "static const struct signal signals[] = {\n");
    for (size_t i = 0; i < draft->signal_count; i++) {
        const struct signal *signal = &draft->signals[i];
        buf_add_char(out, '{');
        write_string(out, signal->name);
        write_string(out, signal->meaning);
        buf_printf(out, ".weight=%d,.is_mention=%d,.text_kinds=%#x,.order=%d,", signal->weight,
                   signal->is_mention, signal->text_kinds, (int)signal->order);
        write_set(out, "partners", signal->partners);
        write_set(out, "kin", signal->kin);
        write_link(out, "unless", draft, signal->unless);
        write_link(out, "purpose", draft, signal->purpose);
        write_link(out, "topic", draft, signal->topic);
        buf_add_str(out, "},\n");
    }
    buf_add_str(out, "};\n");
}

static void write_cues(struct buf *out, const char *name, const struct term_cues *by_term,
                       size_t term_count)
{
    size_t total = 0;

    buf_printf(out, "static const struct cue %s[] = {\n", name);
    for (size_t term = 0; term < term_count; term++)
        for (size_t i = 0; i < by_term[term].count; i++)
            buf_printf(out, "{%u,%u},\n", by_term[term].items[i].pattern,
                       by_term[term].items[i].need);
    buf_printf(out, "};\nstatic const uint32_t first_of_%s[] = {\n0,\n", name);
    for (size_t term = 0; term < term_count; term++) {
        total += by_term[term].count;
        buf_printf(out, "%zu,\n", total);
    }
    buf_add_str(out, "};\n");
}

static void write_leanings(struct buf *out, const struct draft *draft)
{
    buf_add_str(out, "static const struct leaning leanings[LEANING_SLOTS] = {\n");
    for (size_t i = 0; i < LEANING_SLOTS; i++) {
        const struct leaning *leaning = &draft->leanings[i];
        buf_printf(out, "{%" PRIu32 ",%d,%d},\n", leaning->key, leaning->own, leaning->near);
    }
    buf_add_str(out, "};\n");
}

void draft_write(const struct draft *draft, struct buf *out)
{
    buf_add_str(out, "#include \"policy/language/trie.h\"\n"
                     "#include \"policy/language/wording.h\"\n");
    write_lexicon(out, &draft->lexicon);
    write_patterns(out, draft);
    write_signals(out, draft);
    write_cues(out, "cues", draft->cues, draft->lexicon.term_count);
    write_cues(out, "topic_cues", draft->topic_cues, draft->lexicon.term_count);
    write_leanings(out, draft);

    buf_add_str(out, "const struct wording compiled_wording = {\n.lexicon={nodes,entries,{");
    for (size_t i = 0; i < ARRAY_LEN(draft->lexicon.view.after_root); i++)
        buf_printf(out, "%u,", draft->lexicon.view.after_root[i]);
    buf_printf(out,
               "}},\n.leanings=leanings,.phrasing=%u,.signals=signals,.signal_count=%zu,\n"
               ".patterns=patterns,.cues={cues,first_of_cues},\n"
               ".topic_cues={topic_cues,first_of_topic_cues},\n",
               draft->phrasing, draft->signal_count);
    write_set(out, "mentions", draft->mentions);
    write_set(out, "suspect", draft->suspect);
    buf_add_str(out, "\n};\n");
}
