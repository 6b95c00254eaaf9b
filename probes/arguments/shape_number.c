/* Numbers within a shape's bounds and on its steps. */
#include "probes/arguments/shape.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_STEP_FACTOR 1000

struct limit {
    double value;
    bool exclusive;
};

/* With `sign` -1 an upper limit is found, negated. */
static struct limit lower_limit(const struct shape *shape, const char *keyword,
                                const char *exclusive_keyword, double sign)
{
    struct limit limit = { -INFINITY, false };

    shape_each(part, shape) {
        double inclusive = sign * cJSON_GetNumberValue(json_get(part, keyword));
        double exclusive = json_get_bool(part, exclusive_keyword)
                               ? inclusive
                               : sign * cJSON_GetNumberValue(json_get(part, exclusive_keyword));
        if (inclusive > limit.value)
            limit = (struct limit){ inclusive, false };
        if (exclusive >= limit.value)
            limit = (struct limit){ exclusive, true };
    }
    return limit;
}

static double common_multiple(double a, double b, struct work *work)
{
    double large = fmax(a, b), small = fmin(a, b);

    for (int factor = 1; factor <= MOST_STEP_FACTOR && work_spend(work, 4); factor++)
        if (small == 0 || schema_is_multiple(large * factor, small))
            return large * factor;
    return large * small;
}

/* 3 steps of 0.1 are 0.3, not 0.30000000000000004. */
static double times(double count, double step)
{
    char text[32];

    if (step == floor(step))
        return count * step;
    (void)snprintf(text, sizeof text, "%.15g", count * step);
    return strtod(text, NULL);
}

static double first_step(struct limit limit, double step)
{
    double count = floor(limit.value / step), value = times(count, step);

    for (int i = 0; i < 2 && (value < limit.value || (limit.exclusive && value == limit.value));
         i++) {
        count = fmax(count + 1, nextafter(count, INFINITY));
        value = times(count, step);
    }
    return isinf(limit.value) ? limit.value : count;
}

double shape_number(const struct shape *shape, bool integer, double wish, unsigned variant,
                    struct work *work)
{
    struct limit low = lower_limit(shape, "minimum", "exclusiveMinimum", 1);
    struct limit high = lower_limit(shape, "maximum", "exclusiveMaximum", -1);
    double step = integer ? 1 : 0, number;

    shape_each(part, shape) {
        double multiple = cJSON_GetNumberValue(json_get(part, "multipleOf"));
        if (multiple > 0)
            step = common_multiple(step, multiple, work);
    }
    if (step > 0) {
        double first = first_step(low, step), last = -first_step(high, step);
        double count = fmin(fmax(ceil(wish / step), first), last) + variant;
        number = times(count <= last ? count : last - variant, step);
    } else {
        double from = isinf(low.value) ? fmin(wish, -high.value - 1) : low.value;
        double to = isinf(high.value) ? from + 1 : -high.value;
        number = from + (to - from) / (2.0 + variant);
    }
    return isfinite(number) ? number : wish;
}
