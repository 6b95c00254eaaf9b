/* Who started whom. Siblings with the same command are drawn once, with a count. */
#include "policy/html/review.h"
#include "policy/model/ids.h"
#include "policy/quote.h"

#define PROCESSES_LOOKED_AT 5000
#define NODES_SHOWN 200
#define DEEPEST 12
#define PATH_SHOWN 160

struct node {
    const struct process *process; /* the first of those that it stands for */
    size_t runs;
    int depth;
    struct strmap children; /* by command */
};

static void free_node(void *value)
{
    struct node *node = value;
    strmap_free_values(&node->children, free_node);
    free(node);
}

static char *command_of(const struct review *review, const struct process *process)
{
    return json_first(process->argv)
               ? review_quote_command(review, process->argv)
               : review_quote(review, slice_str(process->program), PATH_SHOWN);
}

/* Gives how many processes have a place in the tree. */
static size_t grow_tree(const struct review *review, struct node *root, size_t *total)
{
    scoped_strmap struct strmap nodes = { 0 }; /* by process */
    size_t made = 0;

    strmap_each(entry, &review->model->processes.by_id) {
        const struct process *process = entry->value;
        if (!process->found || ++*total > PROCESSES_LOOKED_AT)
            continue;
        struct node *parent =
            process->parent ? ids_get(&nodes, process->parent->exec->process) : root;
        if (!parent || parent->depth == DEEPEST)
            continue;
        scoped_free char *command = command_of(review, process);
        if (!strmap_has(&parent->children, command) && made++ >= NODES_SHOWN)
            continue;
        struct node *node = keys_make(&parent->children, command, sizeof *node);
        if (node->runs++ == 0) {
            node->process = process;
            node->depth = parent->depth + 1;
        }
        strmap_entry(&nodes, entry->key)->value = node;
    }
    return nodes.count;
}

static void write_origin(const struct review *review, const struct node *node)
{
    static const char *const roles[] = { [PROCESS_SERVER] = "the server",
                                         [PROCESS_INSTALLER] = "the package manager",
                                         [PROCESS_SCRIPT] = "an install script" };
    const struct evidence_record *exec = node->process->exec;
    const struct call *call = conversation_call(&review->model->conversation, exec->call);

    if (node->process->role != PROCESS_CHILD) {
        markup(review->out, "%s", roles[node->process->role]);
    } else if (call) {
        scoped_free char *name = quote_name(review->model, call->name);
        markup(review->out, "%sin call %d, of %s", node->runs > 1 ? "first " : "", exec->call,
               name);
    } else {
        markup(review->out, "in phase %s", phase_name(exec->phase));
    }
    if (node->runs > 1)
        markup(review->out, " · %zu times", node->runs);
}

static void write_children(const struct review *review, const struct node *node)
{
    if (node->children.count == 0)
        return;
    markup(review->out, "<ul>");
    strmap_each(entry, &node->children) {
        markup(review->out, "<li><code>%s</code> <span class=\"where\">", entry->key);
        write_origin(review, entry->value);
        markup(review->out, "</span>");
        write_children(review, entry->value);
        markup(review->out, "</li>\n");
    }
    markup(review->out, "</ul>");
}

void process_tree_write(const struct review *review)
{
    struct node root = { 0 };
    size_t total = 0, shown = grow_tree(review, &root, &total);

    if (total > 0) {
        markup(review->out, "<h3>Processes</h3><div class=\"tree\">");
        write_children(review, &root);
        markup(review->out, "</div>\n");
        markup_left_out(review->out, shown, total, "processes", "The evidence log");
    }
    strmap_free_values(&root.children, free_node);
}
