#include "probes/client/identity.h"

static void put_info(cJSON *object, const char *key, const char *name)
{
    cJSON *info = json_put_object(object, key);

    json_put_string(info, "name", name ?: CLIENT_NAME);
    json_put_string(info, "version", CLIENT_VERSION);
}

cJSON *identity_initialize(const char *name, cJSON *capabilities, const char *revision)
{
    cJSON *params = json_new_object();

    json_put_string(params, "protocolVersion", revision);
    (void)json_put(params, "capabilities", capabilities);
    put_info(params, "clientInfo", name);
    return params;
}

cJSON *identity_put_meta(cJSON *params, const char *name, cJSON *capabilities)
{
    cJSON *meta = json_put_object(params, "_meta");

    json_put_string(meta, "io.modelcontextprotocol/protocolVersion", MODERN_REVISION);
    (void)json_put(meta, "io.modelcontextprotocol/clientCapabilities", capabilities);
    put_info(meta, "io.modelcontextprotocol/clientInfo", name);
    return meta;
}
