#include "sandbox/visit.h"

#include "sandbox/state.h"

int sandbox_visitor_socket(const struct sandbox *sandbox, int family)
{
    return sandbox->net ? net_job_socket(sandbox->net, family) : -1;
}
