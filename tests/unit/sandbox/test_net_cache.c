#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>

#include <cmocka.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/net/gateway/cache.h"

#define BODY_BYTES (100 * KIB)

static bool holds(const struct cache *cache, const char *key)
{
    scoped_cache_entry struct cache_entry entry = { 0 };
    return cache_load(cache, key, &entry) && entry.body.len == BODY_BYTES;
}

static void the_least_recently_used_make_room(void **state __attribute__((unused)))
{
    static const char *const keys[] = { "a", "b", "c", "d", "e" };
    char path[] = "/tmp/cache-XXXXXX";
    scoped_fd int folder = open(mkdtemp(path) ?: "", O_PATH | O_CLOEXEC);
    struct cache cache = { folder, BODY_BYTES * 9 / 2, 0 };
    scoped_free char *body = xcalloc(1, BODY_BYTES);
    scoped_json cJSON *notes = json_new_object();

    for (time_t i = 0; i < 4; i++) {
        cache_store(&cache, keys[i], notes, slice_of(body, BODY_BYTES));
        struct timespec long_ago[] = { { i, 0 }, { i, 0 } };
        assert_return_code(utimensat(folder, digest_of(slice_str(keys[i])).hex, long_ago, 0), 0);
    }
    assert_true(holds(&cache, "a"));
    cache_store(&cache, "e", notes, slice_of(body, BODY_BYTES));
    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        assert_int_equal(holds(&cache, keys[i]), !str_in(keys[i], "b", "c"));
        (void)unlinkat(folder, digest_of(slice_str(keys[i])).hex, 0);
    }
    assert_return_code(rmdir(path), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(the_least_recently_used_make_room) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
