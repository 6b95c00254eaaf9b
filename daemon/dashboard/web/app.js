// The form, the list of jobs, and the pane that shows what the address's fragment names.
import { comparison } from "./compare.js";
import { badge, element, visible } from "./dom.js";

const BUSY_POLL_MS = 300;
const IDLE_POLL_MS = 3000;
const FILTER_FROM = 8;
const KINDS = {
  command: ["npx -y some-mcp-server@1.2.3", "It runs in the sandbox, with decoy secrets."],
  url: ["https://mcp.example.com/mcp", "It is really contacted, without credentials."],
  listing: ["tools.json", "The path of saved definitions. Nothing is started."],
};
const PHASES = {
  setup: "Building the sandbox", install: "Installing", start: "Starting the server",
  list: "Listing its tools", call: "Calling", idle: "Waiting for late activity",
  shutdown: "Stopping the server",
};

const byId = (id) => document.getElementById(id);
const form = byId("audit");
const ticked = new Set();
const rows = new Map();
let jobs = [];
let shown = null;
let timer = null;
let polls = 0;

async function ask(path, body) {
  const options = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("The dashboard doesn't answer. Has it been stopped?");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.trim());
  return answer;
}

const isActive = (job) => ["queued", "running"].includes(job.state);
const standing = (job) => isActive(job) ? job.state : job.verdict ?? "no report";
const when = (job) => job.submitted ? new Date(job.submitted * 1000).toLocaleString() : job.id;
const chosen = () => location.hash.slice(1).split("/").map((id) => jobs.find((j) => j.id === id));

function activity(job) {
  if (job.state === "queued") return "Waiting for a free worker";
  if (!job.progress) return "Running";
  return `${PHASES[job.progress.phase] ?? job.progress.phase} ${job.progress.detail ?? ""}`;
}

function newRow(job) {
  const box = element("input", { type: "checkbox", ariaLabel: "Compare this job" });
  box.onchange = () => {
    ticked[box.checked ? "add" : "delete"](job.id);
    drawJobs();
  };
  return element("li", {}, box, element("a", { href: `#${job.id}` }));
}

// Rows are kept and changed in place, so that a poll takes neither focus nor a click away.
function drawJobs() {
  const filter = byId("filter").value.toLowerCase();
  for (const [id, row] of rows) {
    if (jobs.some((job) => job.id === id)) continue;
    row.remove();
    rows.delete(id);
    ticked.delete(id);
  }
  const current = chosen();
  for (const job of jobs) {
    if (!rows.has(job.id)) byId("jobs").prepend(rows.set(job.id, newRow(job)).get(job.id));
    const row = rows.get(job.id);
    const note = [when(job), ["cancelled", "interrupted"].includes(job.state) && ` · ${job.state}`];
    row.hidden = !`${job.label} ${standing(job)} ${job.id}`.toLowerCase().includes(filter);
    row.classList.toggle("current", current.includes(job));
    row.firstChild.disabled = !job.verdict;
    if (row.dataset.drawn === job.state + job.verdict) continue;
    row.dataset.drawn = job.state + job.verdict;
    row.lastChild.replaceChildren(element("b", {}, job.label), badge(standing(job)),
      element("span", { className: "faint" }, note));
  }
  byId("filter").hidden = jobs.length < FILTER_FROM;
  byId("compare").disabled = ticked.size !== 2;
  byId("compare").textContent = ticked.size === 2 ? "Compare" : "Tick two to compare";
}

function sheet(title, ...content) {
  return element("div", { className: "sheet" }, element("h2", {}, title), ...content);
}

function messages(job) {
  return (job.message ?? "").split("\n").filter(Boolean)
    .map((line) => element("p", { className: job.verdict ? "caution" : "error" }, line));
}

function progressView(job) {
  const cancel = element("button", { id: "cancel" }, "Cancel");
  cancel.onclick = () => {
    cancel.disabled = true;
    ask(`jobs/${job.id}/cancel`, {}).then(poll, (error) => {
      byId("trouble").textContent = visible(error.message);
      cancel.disabled = false;
    });
  };
  return sheet(job.label, element("progress", {}), element("p", { id: "activity", role: "status" }),
    element("p", { id: "elapsed", className: "faint" }), cancel);
}

function reportView(job) {
  const [page, data] = ["html", "json"].map((type) => `jobs/${job.id}/report.${type}`);
  return element("div", { className: "report" },
    element("nav", {}, element("b", {}, job.label),
      element("a", { href: page, target: "_blank" }, "Open alone, to print"),
      element("a", { href: page, download: `mcpassay-${job.id}.html` }, "Save HTML"),
      element("a", { href: data, download: `mcpassay-${job.id}.json` }, "Save JSON")),
    messages(job), element("iframe", { src: page, title: "The report" }));
}

async function viewOf([job, other]) {
  if (!job) {
    return sheet(location.hash ? "There is no such job" : "Audit an MCP server",
      element("p", {}, "Enter the command that starts it, as in your editor's settings, and start ",
        "the audit. Its report appears here. Paths start from the folder that the dashboard was ",
        "started in."),
      element("p", {}, "Tick two finished jobs to see what changed between them."));
  }
  if (other) {
    const pair = [job, other];
    const reports = await Promise.all(pair.map(({ id }) => ask(`jobs/${id}/report.json`)));
    return comparison(reports, pair.map((each) => `${each.label} · ${when(each)}`));
  }
  if (isActive(job)) return progressView(job);
  return job.verdict ? reportView(job) : sheet("Nothing was audited", messages(job));
}

async function drawView() {
  const current = chosen();
  const wanted = [location.hash, ...current.map((job) => job && isActive(job))].join();
  if (wanted !== shown) {
    shown = wanted;
    const view = await viewOf(current).catch((error) =>
      sheet("This can't be shown", element("p", { className: "error" }, error.message)));
    if (wanted !== shown) return;
    byId("view").replaceChildren(view);
  }
  const [job] = current;
  if (job && byId("activity")) {
    byId("activity").textContent = visible(activity(job));
    byId("elapsed").textContent =
      job.submitted ? `${Math.max(0, Math.floor(Date.now() / 1000 - job.submitted))} s so far` : "";
  }
}

function draw() {
  drawJobs();
  drawView();
}

function describeSource({ daemon, total }) {
  if (!daemon) return "No daemon: reports are kept until the dashboard stops.";
  return total > jobs.length ? `The latest ${jobs.length} of the daemon's ${total} jobs.`
    : "The daemon's jobs, wherever they were started.";
}

async function poll() {
  const turn = ++polls;
  clearTimeout(timer);
  const answer = await ask("jobs").catch((error) => ({ error }));
  if (turn !== polls) return;
  byId("trouble").textContent = visible(answer.error?.message ?? "");
  if (!answer.error) {
    jobs = answer.jobs;
    byId("source").textContent = describeSource(answer);
    draw();
  }
  timer = setTimeout(poll, !answer.error && jobs.some(isActive) ? BUSY_POLL_MS : IDLE_POLL_MS);
}

function drawForm() {
  const kind = form.elements.kind.value;
  [byId("target").placeholder, byId("advice").textContent] = KINDS[kind];
  for (const label of byId("options").children) {
    label.hidden = !label.dataset.for.split(" ").includes(kind);
  }
}

async function startAudit(event) {
  event.preventDefault();
  const target = byId("target").value.replace(/\\?\n/g, " ").trim();
  const fields = { [form.elements.kind.value]: target };
  for (const { hidden, control } of byId("options").children) {
    if (hidden) continue;
    fields[control.name] = control.type === "checkbox" ? control.checked : control.value.trim();
  }
  byId("start").disabled = true;
  byId("refusal").textContent = "";
  try {
    const { id } = await ask("jobs", fields);
    await poll();
    location.hash = id;
  } catch (error) {
    byId("refusal").textContent = visible(error.message);
  }
  byId("start").disabled = false;
}

form.onsubmit = startAudit;
byId("target").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  byId("start").click();
};
byId("kinds").onchange = drawForm;
byId("filter").oninput = drawJobs;
byId("compare").onclick = () => {
  location.hash = jobs.map((job) => job.id).filter((id) => ticked.has(id)).join("/");
};
window.onhashchange = draw;
drawForm();
poll();
