#include "daemon/common/quantity.h"

#include <string.h>

#include "proto/base/alloc.h"
#include "proto/base/str.h"

static const char size_letters[] = "kmgt";

/* 0 for a suffix that the unit doesn't have. */
static double scale_of(const char *suffix, enum unit unit)
{
    static const struct {
        const char *suffix;
        double ms;
    } times[] = { { "", 1e3 },  { "ms", 1 },   { "s", 1e3 },
                  { "m", 6e4 }, { "h", 36e5 }, { "d", 864e5 } };

    for (size_t i = 0; unit == UNIT_MILLISECONDS && i < ARRAY_LEN(times); i++)
        if (str_eq(suffix, times[i].suffix))
            return times[i].ms;
    if (!*suffix || unit != UNIT_BYTES)
        return !*suffix;
    const char *letter = strchr(size_letters, *suffix);
    if (!letter || !str_in(suffix + 1, "", "b", "ib"))
        return 0;
    return (double)((int64_t)1024 << 10 * (letter - size_letters));
}

int quantity_parse(const char *text, enum unit unit, int64_t least, int64_t most, int64_t *ret,
                   struct error *err)
{
    static const char *const kinds[] = { "a whole number", "a number of seconds", "a size" };
    size_t digits = strspn(text, unit == UNIT_COUNT ? "0123456789" : "0123456789.");
    char *end = NULL;
    scoped_free char *suffix = str_lower(xstrdup(text + digits));
    double value = strtod(text, &end) * scale_of(suffix, unit);
    if (digits > 0 && end == text + digits && value >= (double)least && value <= (double)most) {
        *ret = (int64_t)value;
        return 0;
    }
    scoped_free char *from = quantity_text(least, unit);
    scoped_free char *to = quantity_text(most, unit);
    return failure(err, EINVAL, "'%s' is not %s from %s to %s", text, kinds[unit], from, to);
}

char *quantity_text(int64_t value, enum unit unit)
{
    if (unit == UNIT_MILLISECONDS)
        return xformat("%.12g", (double)value / 1000);
    int steps = 0;
    for (; unit == UNIT_BYTES && steps < 4 && value > 0 && value % 1024 == 0; steps++)
        value /= 1024;
    return xformat("%lld%.*s", (long long)value, steps > 0, &" KMGT"[steps]);
}

const char *limit_option(const struct job_limit *limit)
{
    static const char *const names[][2] = {
        { "requests", "max-requests" },
        { "startMs", "start-timeout" },
        { "callMs", "call-timeout" },
        { "totalMs", "timeout" },
        { "installMs", "install-timeout" },
        { "messageBytes", "max-message" },
        { "depth", "max-depth" },
        { "listItems", "max-items" },
        { "pages", "max-pages" },
        { "memoryBytes", "max-memory" },
        { "processes", "max-processes" },
        { "scratchBytes", "max-scratch" },
        { "evidenceBytes", "max-evidence" },
    };

    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (str_eq(limit->name, names[i][0]))
            return names[i][1];
    return limit->name;
}

enum unit limit_unit(const struct job_limit *limit)
{
    return str_ends(limit->name, "Ms")      ? UNIT_MILLISECONDS
           : str_ends(limit->name, "Bytes") ? UNIT_BYTES
                                            : UNIT_COUNT;
}
