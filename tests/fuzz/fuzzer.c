/* libFuzzer's entry points. One program holds every target, since linking one for each would take
 * longer than CI runs them. */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutate.h"

/* libFuzzer leaves options with two dashes to us. */
#define TARGET_OPTION "--target="

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

static const struct fuzz_target *target;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    const char *name = NULL;

    for (int i = 1; i < *argc; i++)
        if (str_starts((*argv)[i], TARGET_OPTION))
            name = (*argv)[i] + strlen(TARGET_OPTION);
    target = fuzz_target_named(name);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target->run(slice_of(data, size));
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    size_t new_size = target->input == FUZZ_JSON ? mutate_json(data, size, max_size, seed) : 0;
    return new_size > 0 ? new_size : LLVMFuzzerMutate(data, size, max_size);
}
