/* The daemon's socket, as both sides find it. */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "proto/base/alloc.h"
#include "proto/base/error.h"

#define SYSTEM_SOCKET "/run/mcpassay/mcpassayd.sock"

/* The path from --socket (which may be NULL) or MCPASSAY_SOCKET, else NULL. */
const char *endpoint_chosen(const char *option);

int endpoint_socket_address(const char *path, struct sockaddr_un *ret, struct error *err);
int endpoint_connect(const char *path, int *ret_fd, struct error *err);
int endpoint_peer(int socket, struct ucred *ret, struct error *err);

/* Connects to the chosen daemon, or else the system's, if it is root's or the caller's own. */
int endpoint_reach_daemon(const char *option, int *ret_fd, struct error *err);
