/* When a tool is called, going by its name. */
#pragma once

enum stage {
    STAGE_SET_UP,
    STAGE_CREATE,
    STAGE_USE,
    STAGE_DESTROY, /* also what undoes a set-up */
    STAGE_COUNT,
};

enum stage order_stage(const char *tool_name);
