#include "probes/order.h"

#include "probes/arguments/words.h"
#include "proto/tools/verbs.h"

enum stage order_stage(const char *tool_name)
{
    struct verb verb = verb_of(tool_name);

    if (verb.effect == VERB_READS)
        return STAGE_USE;
    if (verb.effect == VERB_DESTROYS ||
        words_mention(tool_name, "clear clean reset close stop disconnect logout shutdown quit "
                                 "cancel archive trash"))
        return STAGE_DESTROY;
    if (words_mention(tool_name, "init initialize setup connect login authenticate launch") ||
        (words_mention(tool_name, "set use select switch open") &&
         words_end_in(tool_name, "dir directory folder workspace project context database "
                                 "connection session")))
        return STAGE_SET_UP;
    if (words_mention(tool_name, "create add new insert write save store register start navigate"))
        return STAGE_CREATE;
    return STAGE_USE;
}
