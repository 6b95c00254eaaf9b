/* Keeping a server to talk to, through its hangs and crashes. */
#pragma once

#include "probes/client/client.h"

/* Starts or restarts the server if need be. False once the audit can't go on; a gap says why. */
bool session_ready(struct client *client);

/* Whether the audit's own deadline has passed, which is recorded once. */
bool session_expired(struct client *client);

/* To follow every request that a live server may have left unanswered: cancels it, and stops a
 * server that has ended or no longer responds. */
void session_recover(struct client *client, const struct reply *reply);

/* Waits for what the server has set off to end. */
void session_settle(struct client *client, enum probe_settle how);

/* When a request that is sent now must have ended. */
int64_t session_call_deadline(const struct client *client);

/* Ends the session, checks an HTTP endpoint while it still serves, and stops the server. */
void session_end(struct client *client);
