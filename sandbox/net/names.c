#include "sandbox/net/names.h"

#include "proto/base/alloc.h"

/* Past these bounds two names may share an address. The lookups are recorded all the same. */
#define MAX_NAMES 16384
#define MAX_PROBES 16

uint32_t names_hash(struct slice bytes)
{
    uint32_t hash = 2166136261U;
    for (uint8_t c; slice_u8(&bytes, &c);)
        hash = (hash ^ c) * 16777619U;
    return hash;
}

/* The pools are ordinary unicast space, because servers that guard against request forgery refuse
 * private, reserved and documentation ranges. No packet to them leaves the job's network. */
static struct endpoint pool_address(uint32_t slot, int family)
{
    const uint8_t v4[4] = { 55, (uint8_t)(slot / 254 >> 8), (uint8_t)(slot / 254),
                            (uint8_t)(1 + slot % 254) };
    const uint8_t v6[16] = { 0x2A, 0x0E, 0x55, [13] = v4[1], v4[2], v4[3] };
    return endpoint_of(family == AF_INET ? slice_of(v4, sizeof v4) : slice_of(v6, sizeof v6), 0);
}

struct endpoint names_address(struct names *names, const char *name, int family)
{
    scoped_free char *lower = str_lower(xstrdup(name));
    uint32_t slot = names_hash(slice_str(lower));

    for (int probe = 0; probe < MAX_PROBES; probe++, slot++) {
        struct endpoint address = pool_address(slot, AF_INET);
        const char *owner = strmap_get(&names->owners, address.text);
        if (!owner && names->owners.count < MAX_NAMES)
            strmap_entry(&names->owners, address.text)->value = xstrdup(lower);
        if (!owner || str_eq(owner, lower))
            break;
    }
    return pool_address(slot, family);
}

const char *names_owner(const struct names *names, const struct endpoint *address)
{
    struct endpoint pool = pool_address(0, AF_INET6), v4 = pool_address(0, AF_INET);

    if (address->family == AF_INET || memcmp(address->bytes, pool.bytes, 13) != 0)
        return strmap_get(&names->owners, address->text);
    memcpy(v4.bytes + 1, address->bytes + 13, 3);
    v4 = endpoint_of(endpoint_address(&v4), 0);
    return strmap_get(&names->owners, v4.text);
}

void names_free(struct names *names)
{
    strmap_free_values(&names->owners, free);
}
