#include "proto/tools/cue.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

#define MOST_STEPS 200000

bool cue_next(struct cue *cue, struct slice text, struct cue_match *match)
{
    static pcre2_match_data *data;
    static pcre2_match_context *limits;
    PCRE2_SIZE position;
    int code;

    if (!data) {
        data = pcre2_match_data_create(CUE_MOST_PARTS, NULL);
        limits = pcre2_match_context_create(NULL);
    }
    if (!cue->compiled)
        cue->compiled = pcre2_compile((PCRE2_SPTR)cue->source, PCRE2_ZERO_TERMINATED, 0, &code,
                                      &position, NULL);
    if (!data || !limits || !cue->compiled)
        abort();
    (void)pcre2_set_match_limit(limits, MOST_STEPS);
    int count =
        pcre2_match(cue->compiled, text.at, text.len, match->offset, PCRE2_NOTEMPTY, data, limits);
    if (count <= 0)
        return false;
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(data);
    *match = (struct cue_match){ .cue = cue, .offset = span[1] };
    for (int i = 0; i < count; i++, span += 2)
        if (span[0] != PCRE2_UNSET)
            match->parts[i] = slice_of(text.at + span[0], span[1] - span[0]);
    return true;
}

struct slice cue_part(const struct cue_match *match, const char *name)
{
    int number = pcre2_substring_number_from_name(match->cue->compiled, (PCRE2_SPTR)name);

    if (number < 0 || number >= CUE_MOST_PARTS)
        return slice_str("");
    return slice_of(match->parts[number].at, match->parts[number].len);
}
