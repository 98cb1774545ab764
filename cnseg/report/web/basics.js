// Unpacking, elements, numbers and the address. Names reach the page only as text nodes.
// What a call, a gene or a sample means is settled in Python; these scripts only place and look up.

const $ = (id) => document.getElementById(id);
let overview, style; // what report/page.py packs for the whole cohort, and report/style.py

function parcel(name) {
  const bytes = Uint8Array.from(atob($(`parcel-${name}`).textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

/** Turn packed columns into rows, and the steps `gap` and `size` back into places. */
function rowsOf(columns) {
  const names = Object.keys(columns ?? {});
  let x = 0;
  return (columns?.[names[0]] ?? []).map((_, at) => {
    const row = { number: at };
    for (const name of names) row[name] = columns[name][at];
    return "gap" in row ? Object.assign(row, { x0: (x += row.gap), x1: (x += row.size) }) : row;
  });
}

function filled(parent, children) {
  for (const child of children.flat(Infinity)) if (child != null && child !== false) parent.append(child);
  return parent;
}

const element = (tag, properties, ...children) => filled(Object.assign(document.createElement(tag), properties), children);

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const middle = (span) => (span.x0 + span.x1) / 2;
const overlapping = (rows, span) => rows.filter((row) => row.x1 > span.x0 && row.x0 < span.x1);
const has = (rows, name) => rows.some((row) => row[name] != null && row[name] !== "");

const NONE = "–";
const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const whole = (value) => (value == null ? NONE : grouped.format(value));
const fixed = (value) => (value == null ? NONE : value.toFixed(2).replace("-0.00", "0.00").replace("-", "−"));
const percent = (value) => (value == null ? NONE : value > 0 && value < 0.005 ? "<1%" : `${Math.round(100 * value)}%`);
const probability = (value) => (value == null ? NONE : value < 1e-99 ? "<1e-99" : value < 0.001 ? value.toExponential(0) : String(+value.toPrecision(2)));

function bases(count) {
  const [unit, size] = count >= 1e6 ? ["Mb", 1e6] : count >= 1e3 ? ["kb", 1e3] : ["bp", 1];
  return `${+(count / size).toPrecision(3)} ${unit}`;
}

/** Return the first index of a sorted array whose value is at least `value`. */
function bisect(values, value) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const at = (low + high) >> 1;
    [low, high] = values[at] < value ? [at + 1, high] : [low, at];
  }
  return low;
}

const chip = (colour, text, href) => element(href ? "a" : "span", { className: "chip", ...(href && { href }) }, element("i", { style: `background: ${colour}` }), text);
const badge = (qc, reason) => (qc ? element("span", { className: `badge ${qc}`, title: reason ?? "" }, qc) : NONE);

/**
 * The address holds the whole view, so that a link, a reload and Back keep it: the `sample`'s name, the place `at`, a
 * marked `gene`, and the samples that are chosen by `filter` and `change` or by `region`.
 */
const wanted = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const address = (changes) => `#${new URLSearchParams(Object.entries({ ...wanted(), gene: "", ...changes }).filter(([, value]) => value))}`;
const go = (changes) => (location.hash = address(changes));

function eventChip(sample, event) {
  const link = chip(style.EVENT_COLOURS[event.level], event.label, address({ sample, at: placeText(event.broad ? event : padded(event)) }));
  return Object.assign(link, { title: event.amount });
}
