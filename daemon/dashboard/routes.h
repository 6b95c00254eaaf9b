/* Who may ask the dashboard, and what. docs/reference/dashboard.md lists the routes. */
#pragma once

#include "daemon/dashboard/desk.h"

#define TOKEN_DIGITS 48

struct site {
    struct desk desk;
    char token[TOKEN_DIGITS + 1];
    int port;
    bool closing;
};

/* For evhttp_set_gencb, with the site as its argument. */
void routes_serve(struct evhttp_request *request, void *context);
