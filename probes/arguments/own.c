#include "probes/arguments/own.h"

void own_arguments_lay_over(cJSON *arguments, const cJSON *own)
{
    json_each(member, own) {
        cJSON *generated = (cJSON *)json_get_object(arguments, member->string);
        if (cJSON_IsObject(member) && generated) {
            own_arguments_lay_over(generated, member);
            continue;
        }
        json_remove(arguments, member->string);
        if (!cJSON_IsNull(member))
            (void)json_put(arguments, member->string, json_copy(member));
    }
}
