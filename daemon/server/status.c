#include "daemon/server/server.h"

static void add_user(struct server *server, const struct tenant *tenant, cJSON *users)
{
    cJSON *user = json_put_object(users, NULL);

    json_put_int(user, "uid", tenant->uid);
    json_put_int(user, "running", (int64_t)tenant->running);
    json_put_int(user, "queued", (int64_t)tenant->queued);
    json_put_int(user, "connections", (int64_t)tenant->connections);
    json_put_int(user, "storedBytes", store_usage(&server->store, tenant->uid).bytes);
}

cJSON *status_describe(struct server *server, const struct client *client)
{
    struct store_usage usage = store_usage(&server->store, -1);
    cJSON *status = frame_message("status"), *users = json_new_array();
    int64_t running = 0, queued = 0, unended = 0;
    const struct tenant *tenant;
    const struct work *work;

    TAILQ_FOREACH(tenant, &server->tenants, link) {
        running += (int64_t)tenant->running;
        queued += (int64_t)tenant->queued;
        if (tenant == client->tenant || client_is_admin(server, client))
            add_user(server, tenant, users);
    }
    TAILQ_FOREACH(work, &server->active, link)
        unended += work->stage > STAGE_QUEUED && work->stage < STAGE_ENDED &&
                   !record_is_doctor(&work->record);
    unended += queued;
    json_put_string(status, "release", MCPASSAY_VERSION);
    json_put_int(status, "workers", (int64_t)server_workers(server));
    json_put_int(status, "running", running);
    json_put_int(status, "queued", queued);
    json_put_int(status, "ended", usage.jobs > unended ? usage.jobs - unended : 0);
    json_put_bool(status, "draining", server->mood != SERVING);
    json_put_int(status, "connections", (int64_t)server->client_count);
    json_put_int(status, "storedBytes", usage.bytes);
    cJSON *totals = json_put_object(status, "sinceStart");
    for (enum job_state state = JOB_DONE; state < JOB_STATE_COUNT; state++)
        json_put_int(totals, job_state_name(state), server->ended[state]);
    json_put_int(totals, "refused", server->refused);
    (void)json_put(status, "users", users);
    return status;
}
