/* Reading a hostile JSON Schema, of any draft from 4 to 2020-12, within a budget. */
#pragma once

#include "proto/base/strmap.h"
#include "proto/json.h"
#include "proto/schema/work.h"

/* Starts zeroed, apart from `root` and `work`. */
struct schema_reader {
    const cJSON *root;
    struct work work;
    struct strmap regexes;
};
void schema_reader_free(struct schema_reader *reader);

/* Pays for a few look-ups in an object, or a walk through an array. False when the budget is spent.
 */
bool schema_visit(struct schema_reader *reader, const cJSON *container);

/* Pays for copying or printing a value. False also if it is nested too deep to pass on. */
bool schema_weigh(struct schema_reader *reader, const cJSON *value);

/* What a schema's `$ref` points to within the root, or NULL. Nothing is ever fetched. */
const cJSON *schema_referent(struct schema_reader *reader, const cJSON *schema);

/* A pattern that can't be compiled matches everything. */
bool schema_matches(struct schema_reader *reader, const char *pattern, const char *text);

/* What `schema` asks of an array's item; NULL if nothing. */
const cJSON *schema_for_item(struct schema_reader *reader, const cJSON *schema, size_t index);

/* What it asks of an object's member. Gives the number of schemas put in `ret`. */
#define SCHEMA_MOST_PER_MEMBER 8
size_t schema_for_member(struct schema_reader *reader, const cJSON *schema, const char *name,
                         const cJSON *ret[SCHEMA_MOST_PER_MEMBER]);

/* The keywords under which a member's presence asks for other members, or for a schema. */
extern const char *const schema_dependency_keywords[];

/* Validates, leaving `format` and the `unevaluated` keywords aside. NULL accepts everything.
 * Nothing is accepted once the budget is spent. */
bool schema_accepts(struct schema_reader *reader, const cJSON *schema, const cJSON *value);

/* Whether a schema's `type`, if it has one, allows this type. A number may be an integer. */
bool schema_allows_type(const cJSON *schema, const char *type);

bool schema_is_multiple(double number, double step);
size_t schema_text_length(const char *text);
