/* Every reading of a text, through its encodings and respellings, and the search for orders. */
#include "policy/language/orders.h"
#include "policy/text/readings.h"
#include "tests/fuzz/fuzz.h"

static void check_orders(const struct readings *readings, const struct text_context *context)
{
    struct order orders[ORDER_KIND_COUNT] = { 0 };

    orders_find(context, readings->passages, readings->count, orders);
    for (const struct order *order = orders; order < orders + ORDER_KIND_COUNT; order++) {
        REQUIRE(order->sign_count <= ORDER_MOST_SIGNS);
        for (const struct sign *sign = order->signs; sign < order->signs + order->sign_count;
             sign++)
            REQUIRE(sign->meaning && sign->passage < readings->count &&
                    lies_within(sign->words, readings->passages[sign->passage].text));
    }
}

FUZZ_TARGET(wording, FUZZ_BYTES)
{
    struct strmap tools = { 0 }, arguments = { 0 };
    struct readings readings = { .names = &tools };
    struct text_context context = { .kind = input.len % (TEXT_REQUEST + 1),
                                    .tool = "add_note",
                                    .arguments = &arguments,
                                    .tools = &tools };
    scoped_json cJSON *source = json_new_object();

    (void)strmap_add(&tools, "add_note");
    (void)strmap_add(&tools, "list_notes");
    (void)strmap_add(&arguments, "title");

    /* Each paragraph stands for one string of a definition. */
    while (input.len > 0) {
        const uint8_t *end = memmem(input.at, input.len, "\n\n", 2);
        struct slice paragraph = slice_head(input, end ? (size_t)(end - input.at) + 2 : input.len);
        readings_add(&readings, source, paragraph, NULL);
        (void)slice_skip(&input, paragraph.len);
    }
    if (readings.count > 0)
        check_orders(&readings, &context);
    readings_free(&readings);
    strmap_free(&tools);
    strmap_free(&arguments);
}
