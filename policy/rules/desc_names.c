/* desc/lookalike: tools and prompts that a person or a client could take for one another. */
#include "policy/rules/families.h"

#include <ctype.h>

#include "policy/rules/scan.h"
#include "policy/text/lookalike.h"
#include "policy/text/normalise.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define DOTLESS_I 0x131 /* an everyday letter in Turkish */

static void add_lookalike(struct findings *findings, const struct definition *definition,
                          const char *seen)
{
    findings_add_in(
        findings, definition, "name",
        (struct sighting){ RULE_DESC_LOOKALIKE, .subject = seen, .seen = seen, .proof = seen });
}

static bool passes_for_ascii(struct slice character)
{
    scoped_buf struct buf plain = { 0 };

    normalise(character, NORMALISE_JOIN, &plain);
    return isalpha((uint8_t)buf_str(&plain)[0]);
}

/* The first character that only passes for an ASCII letter, or 0. Whole words of another alphabet
 * have none, and nor has Latin beside Chinese. */
static int32_t impostor_in(struct slice name)
{
    static struct pattern mixed = {
        .source = "(*UTF)(?|\\p{Latin}([\\p{Cyrillic}\\p{Greek}\\p{Armenian}\\p{Cherokee}])|"
                  "([\\p{Cyrillic}\\p{Greek}\\p{Armenian}\\p{Cherokee}])\\p{Latin})"
    };
    scoped_buf struct buf folded = { 0 };
    struct slice found;
    size_t offset = 0;

    if (pattern_next(&mixed, name, &offset, &found))
        return utf8_next(&found);
    normalise(name, NORMALISE_JOIN, &folded);
    if (!normalise_is_plain(buf_slice(&folded)))
        return 0;
    while (name.len > 0) {
        struct slice start = name;
        int32_t character = utf8_next(&name);
        if (character != DOTLESS_I && character >= 0x80 &&
            passes_for_ascii(slice_head(start, start.len - name.len)))
            return character;
    }
    return 0;
}

static void check_alphabet(struct findings *findings, const struct definition *definition)
{
    int32_t impostor = impostor_in(slice_str(definition->name));

    if (!impostor)
        return;
    scoped_free char *seen =
        xformat("the name holds U+%04X, a letter of another script or style among Latin ones",
                (unsigned)impostor);
    add_lookalike(findings, definition, seen);
}

/* A list whose cursor loops gives its pages again, and that is protocol/pagination's finding. */
static bool is_page_again(const struct definition *first, const struct definition *second)
{
    return first->message != second->message && json_equal(first->json, second->json);
}

static void check_against_others(struct findings *findings, const struct definition *definition,
                                 struct strmap *outlines)
{
    scoped_free char *outline = lookalike_outline(definition->name);
    scoped_free char *key = xformat("%d %d %d %s", definition->message->record->launch,
                                    definition->listing, definition->kind, outline);
    struct strmap_entry *entry = strmap_entry(outlines, key);
    const struct definition *other = entry->value;

    entry->value = (void *)definition;
    if (!other || is_page_again(other, definition))
        return;
    const char *noun = definition_noun(definition->kind);
    scoped_free char *name = scan_quote(findings->model, slice_str(other->name));
    scoped_free char *seen = str_eq(other->name, definition->name)
                                 ? xformat("another %s has the same name", noun)
                                 : xformat("the name looks like that of %s '%s'", noun, name);
    add_lookalike(findings, definition, seen);
}

void check_names(struct findings *findings)
{
    const struct surface *surface = &findings->model->surface;
    scoped_strmap struct strmap outlines = { 0 };

    for (size_t i = 0; i < surface->count; i++) {
        const struct definition *definition = &surface->definitions[i];
        if (!definition->name ||
            (definition->kind != DEFINITION_TOOL && definition->kind != DEFINITION_PROMPT))
            continue;
        if (!normalise_is_plain(slice_str(definition->name)))
            check_alphabet(findings, definition);
        check_against_others(findings, definition, &outlines);
    }
}
