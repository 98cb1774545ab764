// The cohort: the frequency of gains and losses, the heat map, the recurrent regions and the patients.

const [MAX_NAMED_ROWS, MAX_NAME_LENGTH, MAX_PATIENTS] = [40, 26, 24];
const [FREQUENCY_HEIGHT, LABEL_LANES] = [220, 3];
let heat; // a canvas with a pixel for each sample and bin

const regionName = (row) => `${style.SHADES[NEUTRAL + row.level]}: ${row.headline}`;

function regionTable() {
  const link = (row, text, changes) => element("a", { href: "#", onclick: (click) => (click.preventDefault(), go(changes)) }, text);
  const place = (row) => link(row, placeText(row), { at: chromosomeName(chromosomeAt(row.x0)) });
  const carriers = (row) => link(row, `${row.carriers.length} (${percent(row.frequency)})`, { region: String(row.number), filter: "", change: "", at: "" });
  const genes = genesColumn((row) => genesNamed(row.genes));
  const columns = [
    { title: "Region", value: regionName, show: (row) => chip(style.EVENT_COLOURS[row.level], regionName(row)) },
    { title: "Place", value: (row) => row.x0, text: placeText, show: place },
    has(overview.regions, "cytoband") && bandColumn,
    sizeColumn,
    numberColumn("q-value", "q_value", probability),
    { title: "Focal carriers", kind: "number", value: (row) => row.frequency, show: carriers },
    numberColumn("Any size", "any_size", percent),
    { ...genes, show: (row) => [...genes.show(row), row.gene_distance ? ` (nearest, ${bases(row.gene_distance)} away)` : null] },
  ];
  $("region-card").hidden = !overview.regions.length;
  showTable($("region-table"), columns, overview.regions.toSorted((a, b) => a.q_value - b.q_value));
}

function frequencyTrack(panel, level) {
  const { span, gained, lost } = overview.cohort;
  const edge = (bin) => panel.x(span[0] + (bin * (span[1] - span[0])) / gained.length).toFixed(1);
  const steps = (level > 0 ? gained : lost).map((fraction, bin) => `V${panel.y(level * fraction).toFixed(1)}H${edge(bin + 1)}`);
  const regions = overview.regions.filter((row) => row.level === level && row.labelled && row.peak >= panel.view.x0 && row.peak < panel.view.x1);
  return [
    shape("path", { d: `M${edge(0)} ${panel.y(0)}${steps.join("")}V${panel.y(0)}z`, fill: style.HEAT_COLOURS[NEUTRAL + level] }),
    callouts(regions.map((row) => ({ text: row.headline, x: row.peak, y: level * row.any_size, level })), panel, LABEL_LANES, level > 0),
  ];
}

function heatTrack(panel, names) {
  const { left, top, right, bottom, view } = panel;
  const { span } = overview.cohort;
  const bin = (x) => ((x - span[0]) / (span[1] - span[0])) * heat.width;
  const part = element("canvas", { width: 2 * Math.round(right - left), height: Math.max(2 * (bottom - top), heat.height) });
  const scale = part.width / (bin(view.x1) - bin(view.x0));
  Object.assign(part.getContext("2d"), { imageSmoothingEnabled: false }).drawImage(heat, -bin(view.x0) * scale, 0, heat.width * scale, part.height);
  const shades = style.HEAT_PALETTE.slice(0, -1).map((rgb, at) => box(right + 10, bottom - 3 * (at + 1), right + 20, bottom - 3 * at + 0.5, `rgb(${rgb})`));
  const start = { "text-anchor": "start" };
  return group(
    "heat",
    shape("image", { x: left, y: top, width: right - left, height: bottom - top, preserveAspectRatio: "none", href: part.toDataURL() }),
    chromosomesIn(panel).map((each) => line(panel.x(each.x0), top, panel.x(each.x0), bottom, style.LEADER, 0.5)),
    group("names", names.map((name, row) => label(left - 6, panel.y(row + 0.5), name, { "text-anchor": "end" }))),
    !names.length && upright(left - 50, (top + bottom) / 2, "Samples, most altered first"),
    shades, ["−1", "0", "1"].map((text, at) => label(right + 24, bottom - 1.5 * shades.length * at, text, start)),
    upright(right + 54, bottom - 1.5 * shades.length, "log2 change"),
  );
}

function drawCohort() {
  const { span, gained, lost, order } = overview.cohort;
  const place = findPlace(wanted().at);
  const view = bounded(place?.gene ? chromosomeSpan(chromosomeAt(place.x0)) : (place ?? { x0: span[0], x1: span[1] }));
  const short = (name) => (name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH - 1)}…` : name);
  const names = order.length > MAX_NAMED_ROWS ? [] : order.map((number) => short(overview.samples[number].sample));
  const [left, right] = [Math.max(LEFT, ...names.map((name) => 10 + textWidth(name))), plotWidth($("cohort-plot")) - RIGHT];
  const [reach, room] = [1.05 * Math.max(0.1, ...gained, ...lost), overview.regions.length ? (LABEL_LANES + 0.5) * LINE : 14];
  const top = panelOf(left, 20 + room, right, 20 + room + FREQUENCY_HEIGHT, view, [-reach, reach]);
  const rows = panelOf(left, top.bottom + room, right, top.bottom + room + clamp(20 * order.length, 140, 640), view, [order.length, 0]);
  const rowAt = ({ y }) => overview.samples[order[Math.floor(((y - rows.top) / (rows.bottom - rows.top)) * order.length)]];
  const marked = markedGene();
  showPlot($("cohort-plot"), top, rows.bottom + 44, [
    legend([1, -1].map((level) => [style.SHADES[NEUTRAL + level], style.HEAT_COLOURS[NEUTRAL + level]]), right),
    stripes(top),
    [1, -1].map((level) => frequencyTrack(top, level)),
    marked && overlapping([marked], view).map((gene) => tip(box(top.x(gene.x0), top.top, top.x(gene.x1), top.bottom, style.INK), gene.gene)),
    yAxis(top, "Samples with loss | gain", roundNumbers(-reach, reach, 7), (tick) => percent(Math.abs(tick))),
    heatTrack(rows, names),
    genomeAxis(rows, rows.bottom),
  ], (point) => rowAt(point) && go({ sample: rowAt(point).sample, at: chromosomeName(chromosomeAt(rows.placeAt(point.x))) }));
  const hover = shape("title", {});
  filled($("cohort-plot").querySelector("image"), [hover]).onpointermove = ({ clientY, target }) => {
    const { y, height } = target.getBoundingClientRect();
    hover.textContent = rowAt({ y: rows.top + ((clientY - y) / height) * (rows.bottom - rows.top) })?.sample ?? "";
  };
}

async function patientPlot(number) {
  const { plot, changes } = await parcel(`patient-${number}`).json();
  const list = element("ul", { className: "changes" }, changes.map((text) => element("li", {}, text)));
  return element("div", { className: "drawn" }, element("h3", {}, `Patient ${overview.patients[number]}`), drawnPlot(plot), list);
}

async function loadHeat() {
  const shades = new Uint8Array(await parcel("heat").arrayBuffer());
  const image = new ImageData(overview.cohort.gained.length, overview.cohort.order.length);
  const colours = style.HEAT_PALETTE.map((rgb) => [...rgb, 255]);
  shades.forEach((shade, at) => image.data.set(colours[shade], 4 * at));
  heat = element("canvas", { width: image.width, height: image.height });
  heat.getContext("2d").putImageData(image, 0, 0);
}

async function setUpCohort() {
  regionTable();
  const patients = overview.patients.slice(0, MAX_PATIENTS);
  $("patients-card").hidden = !patients.length;
  $("patients").append(...(await Promise.all(patients.map((_, number) => patientPlot(number)))));
  $("more-patients").hidden = overview.patients.length <= MAX_PATIENTS;
  $("cohort-card").hidden = !overview.cohort;
  if (!overview.cohort) return;
  await loadHeat();
  $("cohort-all").onclick = () => go({ at: "" });
  const counted = `${overview.samples.length} samples, ${overview.cohort.counted} of them in the frequencies`;
  for (const format of ["svg", "png"]) $(`cohort-${format}`).onclick = () => savePlot($("cohort-plot"), overview.title, counted, format);
}
