// What differs between two reports: findings by fingerprint, tools by name, hosts by name and port.
import { badge, element } from "./dom.js";

const ROWS_SHOWN = 500;
const ROWS_IN_SIGHT = 12;
const list = (items) => [...new Set(items)].join(", ") || "none";

const SUBJECTS = [
  {
    member: "findings",
    title: "Findings",
    key: (finding) => finding.fingerprint,
    show: (finding) => [
      badge(finding.severity), element("code", {}, finding.rule),
      element("div", {}, finding.seen), element("div", { className: "faint" }, finding.location),
    ],
    traits: (finding) => ({ severity: finding.severity, waived: finding.waived }),
  },
  {
    member: "tools",
    title: "Tools",
    key: (tool) => tool.name,
    show: (tool) => [element("code", {}, tool.name)],
    traits: (tool) => ({
      approval: tool.approval,
      "when called": tool.coverage,
      effects: list(tool.observed ?? []),
      hints: list(Object.entries(tool.hints ?? {}).map((hint) => hint.join(" "))),
    }),
  },
  {
    member: "hosts",
    title: "Hosts",
    key: (host) => `${host.host} ${host.port}`,
    show: (host) => [
      element("code", {}, host.host, host.port && `:${host.port}`), " ",
      !host.namedBy && badge("not declared"),
    ],
    traits: (host) => ({
      declared: host.declared,
      credentials: list(host.credentials ?? []),
      "arguments of": list((host.arguments ?? []).map((argument) => argument.tool)),
    }),
  },
];

function row(change, content) {
  return element("tr", { className: change },
    element("th", {}, change), element("td", {}, content));
}

function changes(subject, before, after) {
  const [old, now] = [subject.traits(before), subject.traits(after)];
  return Object.keys(now).filter((trait) => old[trait] !== now[trait])
    .map((trait) => element("div", {}, `${trait}: ${old[trait]} → ${now[trait]}`));
}

function section(subject, reports) {
  const [before, after] = reports.map((report) =>
    new Map((report[subject.member] ?? []).map((item) => [subject.key(item), item])));
  const rows = { new: [], gone: [], changed: [] };
  for (const [key, item] of after) {
    const differences = before.has(key) ? changes(subject, before.get(key), item) : null;
    if (!differences) rows.new.push(subject.show(item));
    else if (differences.length) rows.changed.push([...subject.show(item), ...differences]);
  }
  for (const [key, item] of before) {
    if (!after.has(key)) rows.gone.push(subject.show(item));
  }
  const same = after.size - rows.new.length - rows.changed.length;
  const counts = Object.entries(rows).map(([change, items]) => `${items.length} ${change}`);
  const all = Object.entries(rows).flatMap(([change, items]) =>
    items.slice(0, ROWS_SHOWN).map((content) => row(change, content)));
  const cut = Object.values(rows).some((items) => items.length > ROWS_SHOWN);
  return element("details", { id: `compared-${subject.member}`, open: all.length <= ROWS_IN_SIGHT },
    element("summary", {}, subject.title, " ",
      element("span", { className: "faint" }, `${counts.join(", ")}, ${same} the same`)),
    element("table", {}, element("tbody", {}, all)),
    cut && element("p", { className: "faint" }, `Only ${ROWS_SHOWN} of each kind are shown.`));
}

// What one audit couldn't see would otherwise look like a change for the better.
function caution(report, which) {
  const why = report.incomplete?.length ? "is incomplete"
    : report.target !== "command" || !report.isolation?.sandboxed ? "watched no behaviour" : null;
  return why && element("p", { className: "caution" },
    `The ${which} audit ${why}, so what it lacks may only have gone unseen.`);
}

// Both arrays hold the earlier one first.
export function comparison(reports, titles) {
  const sides = ["earlier", "later"];
  return element("div", { className: "sheet" },
    element("h2", {}, "What changed"),
    element("table", {}, element("tbody", {}, sides.map((side, i) =>
      row(side, [badge(reports[i].verdict), titles[i]])))),
    sides.map((side, i) => caution(reports[i], side)),
    SUBJECTS.map((subject) => section(subject, reports)));
}
