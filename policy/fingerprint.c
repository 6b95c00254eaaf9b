#include "policy/fingerprint.h"

/* The newer interface first loads a provider, which costs more than judging a small server. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include "policy/quote.h"
#include "proto/base/alloc.h"

#define FINGERPRINT_DIGITS 16

char *fingerprint_digest(const char *text)
{
    uint8_t digest[SHA256_DIGEST_LENGTH];
    struct buf digits = { 0 };
    SHA256_CTX state;

    if (!SHA256_Init(&state) || !SHA256_Update(&state, text, strlen(text)) ||
        !SHA256_Final(digest, &state))
        abort();
    for (size_t i = 0; i < sizeof digest; i++)
        buf_printf(&digits, "%02x", digest[i]);
    return buf_take(&digits);
}

char *finding_fingerprint(enum severity severity, const char *key)
{
    scoped_free char *identity = xformat("%s\n%s", severity_name(severity), key);
    char *digest = fingerprint_digest(identity);

    digest[FINGERPRINT_DIGITS] = '\0';
    return digest;
}

char *fingerprint_with(enum severity severity, const char *key, const struct strmap *digests)
{
    scoped_strlist struct strlist parts = { 0 };

    strmap_each(entry, digests)
        strlist_add(&parts, entry->key);
    strlist_sort(&parts);
    strlist_add(&parts, key);
    scoped_free char *whole = strlist_join(&parts, "\n");
    return finding_fingerprint(severity, whole);
}

static char *digest_json(const struct model *model, const cJSON *value)
{
    scoped_free char *text = json_text(value, JSON_SORTED);
    scoped_free char *steady = quote_steady(model, text);
    return fingerprint_digest(steady);
}

char *fingerprint_digest_definition(const struct model *model, const struct definition *definition)
{
    if (definition->kind != DEFINITION_SERVER)
        return digest_json(model, definition->json);
    /* A new release with the same words keeps its waivers. */
    scoped_json cJSON *words = json_copy(definition->json);
    cJSON *identity = (cJSON *)json_get_object(words, "serverInfo");
    json_remove(words, "protocolVersion");
    json_remove(words, "capabilities");
    if (identity)
        json_remove(identity, "version");
    return digest_json(model, words);
}

char *fingerprint_digest_command(const struct model *model, const cJSON *argv)
{
    scoped_json cJSON *arguments = json_copy(argv);

    cJSON_DeleteItemFromArray(arguments, 0);
    return digest_json(model, arguments);
}
