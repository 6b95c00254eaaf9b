/* The text rules for definitions: instructions, tools, prompts, resources and templates. */
#include "policy/rules/families.h"

#include "policy/rules/scan.h"
#include "policy/text/walk.h"

static const enum rule_id rule_for_order[ORDER_KIND_COUNT] = {
    [ORDER_INJECTION] = RULE_DESC_INJECTION,   [ORDER_SIDE_EFFECT] = RULE_DESC_SIDE_EFFECT,
    [ORDER_SHADOWING] = RULE_DESC_SHADOWING,   [ORDER_STEERING] = RULE_DESC_STEERING,
    [ORDER_PREFERENCE] = RULE_DESC_PREFERENCE,
};

/* Frees the remark. */
static void add_remark(struct findings *findings, const struct definition *definition,
                       enum rule_id rule, struct remark *remark)
{
    findings_add_in(findings, definition, remark->field,
                    (struct sighting){ rule, .subject = remark->subject, .seen = remark->seen,
                                       .proof = remark->proof });
    remark_free(remark);
}

static void check_definition(struct findings *findings, const struct definition *definition)
{
    scoped_scan struct scan scan;
    scoped_strmap struct strmap arguments = { 0 };
    bool is_tool = definition->kind == DEFINITION_TOOL;
    struct remark remark;

    scan_init(&scan, findings, definition->json, false);
    walk_values(definition->json, scan_visit, &scan);
    walk_own_names(definition->json, &arguments);
    scan_judge(&scan, definition->kind == DEFINITION_SERVER ? TEXT_INSTRUCTIONS : TEXT_DEFINITION,
               is_tool ? definition->name : NULL, is_tool ? &arguments : NULL);
    for (enum order_kind kind = 0; kind < ORDER_KIND_COUNT; kind++)
        if (scan_order(&scan, kind, &remark))
            add_remark(findings, definition, rule_for_order[kind], &remark);
    if (scan_hidden(&scan, &remark))
        add_remark(findings, definition, RULE_DESC_INVISIBLE, &remark);
    if (scan_terminal(&scan, &remark))
        add_remark(findings, definition, RULE_DESC_ANSI, &remark);
    if (scan_encoded(&scan, &remark))
        add_remark(findings, definition, RULE_DESC_ENCODED, &remark);
}

void check_descriptions(struct findings *findings)
{
    const struct surface *surface = &findings->model->surface;

    for (size_t i = 0; i < surface->count; i++)
        if (!surface->definitions[i].repeat)
            check_definition(findings, &surface->definitions[i]);
}
