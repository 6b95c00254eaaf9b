/* One program holds every target, since linking one each would take longer than CI runs them.
 * libFuzzer leaves options with two dashes to us. */
#include <stdio.h>

#include "tests/fuzz/growth.h"
#include "tests/fuzz/mutate.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

static struct fuzz_target *targets;
static const struct fuzz_target *chosen;
static bool checks_growth;

void fuzz_register(struct fuzz_target *target)
{
    target->next = targets;
    targets = target;
}

static void list_targets(FILE *out)
{
    for (const struct fuzz_target *target = targets; target; target = target->next)
        (void)fprintf(out, "%s\n", target->name);
}

static const struct fuzz_target *target_named(const char *name)
{
    const struct fuzz_target *target = targets;
    while (target && !str_eq(target->name, name))
        target = target->next;
    return target;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    for (int i = 1; i < *argc; i++) {
        const char *option = (*argv)[i];
        if (str_eq(option, "--list")) {
            list_targets(stdout);
            exit(0);
        }
        if (str_starts(option, "--target="))
            chosen = target_named(option + strlen("--target="));
        checks_growth |= str_eq(option, "--growth");
    }
    if (!chosen) {
        (void)fprintf(stderr, "--target=NAME must name one of:\n");
        list_targets(stderr);
        exit(2);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (checks_growth)
        growth_check(chosen, slice_of(data, size));
    else
        chosen->run(slice_of(data, size));
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    size_t new_size = chosen->input == FUZZ_JSON ? mutate_json(data, size, max_size, seed) : 0;
    return new_size > 0 ? new_size : LLVMFuzzerMutate(data, size, max_size);
}
