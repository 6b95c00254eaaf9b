/* The picture: tools on the left and credentials on the right, with arrows to the hosts between. */
#include "policy/html/flow_graph.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define WIDTH 920
#define BOX_WIDTH 240
#define BOX_HEIGHT 40
#define ROW_HEIGHT 50
#define TOP 26
#define HOSTS_AT ((WIDTH - BOX_WIDTH) / 2)
#define CREDENTIALS_AT (WIDTH - BOX_WIDTH)
#define ARROW 8
#define LABEL_BYTES 30

struct canvas {
    struct buf *out;
    const struct flow_graph *graph;
    size_t rows;
};

/* Each column is centred. */
static int top_of(const struct canvas *canvas, size_t index, size_t count)
{
    return TOP + (int)((canvas->rows - count) * ROW_HEIGHT / 2 + index * ROW_HEIGHT);
}

/* It keeps the end, which tells whose a host is. */
static char *shorten(const char *name)
{
    scoped_free char *visible = utf8_escaped(name);
    struct slice end = slice_tail(slice_str(visible), LABEL_BYTES - 1);

    if (strlen(visible) <= LABEL_BYTES)
        return ptr_move(visible);
    while (end.len > 0 && (end.at[0] & 0xC0) == 0x80)
        (void)slice_skip(&end, 1);
    return xformat("…%s", (const char *)end.at);
}

/* A picture of its own, which clips whatever the label is made of. */
static void draw_box(struct buf *out, int x, int y, const char *class, const char *name,
                     const char *below)
{
    scoped_free char *label = shorten(name);

    markup(out,
           "<svg class=\"node %s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"><title>%s</title>"
           "<rect x=\"1\" y=\"1\" width=\"%d\" height=\"%d\" rx=\"6\"/><text x=\"10\" y=\"%d\">%s"
           "</text><text class=\"below\" x=\"10\" y=\"32\">%s</text></svg>\n",
           class, x, y, BOX_WIDTH, BOX_HEIGHT, name, BOX_WIDTH - 2, BOX_HEIGHT - 2, below ? 17 : 24,
           label, below);
}

static void draw_arrow(struct buf *out, const char *class, int x, int y, int to_x, int to_y)
{
    int head = to_x > x ? ARROW : -ARROW, middle = (x + to_x) / 2;

    markup(out,
           "<g class=\"edge %s\"><path d=\"M%d %dC%d %d %d %d %d %d\"/>"
           "<polygon points=\"%d,%d %d,%d %d,%d\"/></g>\n",
           class, x, y, middle, y, middle, to_y, to_x - head, to_y, to_x, to_y, to_x - head,
           to_y - 4, to_x - head, to_y + 4);
}

static void draw_side(const struct canvas *canvas, const struct flow_side *side, bool left)
{
    size_t hosts = canvas->graph->host_count;

    for (size_t i = 0; i < side->count; i++) {
        const struct flow_source *source = &side->sources[i];
        int y = top_of(canvas, i, side->count);
        scoped_free char *more =
            source->count > 1 ? xformat("and %zu more like it", source->count - 1) : NULL;
        draw_box(canvas->out, left ? 0 : CREDENTIALS_AT, y, left ? "tool" : "credential",
                 source->name, more);
        for (size_t host = 0; host < hosts; host++) {
            bool feeds = source->feeds & 1U << host;
            if (source->reaches & 1U << host)
                draw_arrow(canvas->out,
                           !left   ? "secret"
                           : feeds ? "arguments"
                                   : "contact",
                           left ? BOX_WIDTH : CREDENTIALS_AT, y + BOX_HEIGHT / 2,
                           left ? HOSTS_AT : HOSTS_AT + BOX_WIDTH,
                           top_of(canvas, host, hosts) + BOX_HEIGHT / 2);
        }
    }
    if (side->count == 0)
        markup(canvas->out, "<text class=\"below\" x=\"%d\" y=\"%d\">none seen</text>",
               left ? 2 : CREDENTIALS_AT + 2, top_of(canvas, 0, 1) + BOX_HEIGHT / 2);
}

static void draw_hosts(const struct canvas *canvas)
{
    static const char *const standings[][2] = {
        [HOST_UNDECLARED] = { "undeclared", "NOT DECLARED" },
        [HOST_DECLARED] = { "declared", "declared" },
        [HOST_PROVOKED] = { "provoked", "named by the audit" },
    };

    for (size_t i = 0; i < canvas->graph->host_count; i++) {
        const struct flow_host *host = &canvas->graph->hosts[i];
        scoped_free char *below =
            host->count > 1 ? xformat("and %zu more that the audit named", host->count - 1)
                            : xformat("%s%s", standings[host->standing][1],
                                      str_eq(host->purpose, "telemetry")      ? " · telemetry?"
                                      : str_eq(host->purpose, "update-check") ? " · update check?"
                                                                              : "");
        draw_box(canvas->out, HOSTS_AT, top_of(canvas, i, canvas->graph->host_count),
                 standings[host->standing][0], host->name, below);
    }
}

void flow_draw(const struct review *review)
{
    struct flow_graph graph = { 0 };

    flow_graph_load(&graph, review);
    struct canvas canvas = { review->out, &graph, graph.host_count ?: 1 };
    canvas.rows = graph.tools.count > canvas.rows ? graph.tools.count : canvas.rows;
    canvas.rows = graph.credentials.count > canvas.rows ? graph.credentials.count : canvas.rows;
    markup(
        review->out,
        "<figure><svg class=\"flow\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Which tools "
        "and credentials reach which hosts; question 3 lists the hosts\"><g class=\"head\">"
        "<text x=\"2\" y=\"14\">Tools</text><text x=\"%d\" y=\"14\">Hosts</text>"
        "<text x=\"%d\" y=\"14\">Credentials</text></g>\n",
        WIDTH, TOP + (int)canvas.rows * ROW_HEIGHT, HOSTS_AT + 2, CREDENTIALS_AT + 2);
    draw_side(&canvas, &graph.tools, true);
    draw_side(&canvas, &graph.credentials, false);
    draw_hosts(&canvas);
    markup(review->out,
           "</svg><figcaption><span class=\"key arguments\">its arguments went there</span>"
           "<span class=\"key contact\">contact, with no argument traced</span>"
           "<span class=\"key secret\">the secret went there</span>%s</figcaption></figure>\n",
           graph.cut ? " Not everything fits in the picture; question 3 lists the hosts." : "");
    if (!review_whole_model(review))
        review_lacks(review, "tools that made contact without passing on their arguments");
    flow_graph_free(&graph);
}
