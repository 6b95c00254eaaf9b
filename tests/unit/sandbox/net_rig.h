/* A job's network without a job: tests make their sockets in its namespace and turn the loop. */
#pragma once

#include "sandbox/net/net.h"
#include "tests/unit/unit.h"

#define RIG_PROCESS 7

struct rig {
    struct evidence_log log;
    struct evidence evidence;
    struct event_base *loop;
    struct net *net;
    struct buf text;
};
extern struct rig rig;

/* Once for each program: its own user namespace, and a network namespace with only loopback. */
int rig_isolate(void **state);
int rig_start(void **state);
int rig_stop(void **state);
#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, rig_start, rig_stop)

/* A socket in the job's namespace, connected as `process`; 0 bypasses the announcement. */
int rig_connect_as(int process, int type, const char *address, uint16_t port);
int rig_connect(const char *address, uint16_t port);
void rig_send(int fd, struct slice bytes);

/* Turns the loop until what came holds `awaited`, or with NULL until the sink closes its half. */
const char *rig_receive(int fd, const char *awaited);

/* Runs Python in the job's namespace, with the CA in $CA, and gives what it printed. */
const char *rig_python(const char *source);
void rig_announce(int process, int type, const char *address, uint16_t port);

/* Settles and flushes, then gives the events of one type, a line each, without their stamps. */
const char *rig_events(const char *type);

/* The same for one field of bytes, all joined. */
struct slice rig_bytes(const char *type, const char *field);
