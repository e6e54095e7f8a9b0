// The cards that give each engine's false alarms in the room.

// element makes a node. Strings among its children stay text.
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

const rough = (n) => Number(n.toPrecision(3)).toLocaleString("en", { maximumSignificantDigits: 3 });
const length = (hours) => (hours < 1 ? `${rough(hours * 60)} minutes` : `${rough(hours)} hours`);
const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

function stricterTable(rate) {
  const row = (tag, ...cells) => element("tr", "", ...cells.map((cell) => element(tag, "", String(cell))));
  const rows = rate.stricter.map((s) =>
    row("td", s.setting, `${s.false_alarms_spared} of ${rate.false_alarms}`, `${s.wakes_lost} of ${rate.wakes}`));
  return element("table", "", row("th", "Stricter setting", "False alarms spared", "Real wakes lost"), ...rows);
}

function headline(rate) {
  const perHour = `${rough(rate.false_alarms_per_hour)} per hour`;
  if (rate.unknown === 0) return perHour;
  return rate.false_alarms > 0 ? `At least ${perHour}` : "No false alarm labelled yet";
}

export function card(rate) {
  const { low, high } = rate.false_alarms_per_hour_interval;
  const about = [`“${rate.keyword}”`, rate.model, rate.rule, rate.source === "replay" && "a replay, not a room"];
  const counts = [count(rate.false_alarms, "false alarm"), count(rate.wakes, "real wake"), `${rate.unknown} unknown`];
  if (rate.missed > 0) counts.push(`${rate.missed} missed`);
  const parts = [
    element("h2", "", `${rate.engine} at ${rate.setting}`),
    element("small", "", about.filter(Boolean).join(", ")),
    element("p", "rate", headline(rate)),
    element("p", "", `${counts.join(", ")} in ${length(rate.hours)}. ` +
      `The 95% interval is ${rough(low)} to ${rough(high)} per hour${rate.unknown > 0 ? ", however the unknown events turn out" : ""}.`),
  ];
  if (rate.stricter.length > 0) {
    parts.push(stricterTable(rate));
  } else if (rate.false_alarms > rate.untried) {
    parts.push(element("p", "", "No stricter setting would have spared one."));
  }
  if (rate.untried > 0) parts.push(element("small", "", `Stricter settings were not tried on ${count(rate.untried, "labelled event")}.`));
  return element("section", "", ...parts);
}
