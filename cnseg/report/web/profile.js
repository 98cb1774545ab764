// One sample's genome: depth, alleles and, within a chromosome, breakpoint intervals, cytobands and genes.

const [DEPTH_HEIGHT, ALLELE_HEIGHT, BAND_HEIGHT, GENE_LANE, GENE_LANES, EVENT_LANES] = [330, 130, 30, 25, 4, 2];
const MAX_GENES = 70;
const NARROW = 5; // pixels under which a segment gets a marker, or it would vanish

/** Draw one point of each colour in each small square of the screen: more would only be slow. */
function cloud(points, panel) {
  const [first, last] = [panel.view.x0, panel.view.x1].map((x) => bisect(points.x, x));
  const size = clamp(130 / (last - first) ** 0.42, 2.4, 6);
  const cell = last - first > 30_000 ? 2 : 1;
  const dots = style.SHADES.map(() => new Map());
  for (let at = first; at < last; at++) {
    const [x, y] = [panel.x(points.x[at]), panel.y(points.hundredths[at] / 100)];
    const square = 1e4 * Math.round(x / cell) + Math.round(y / cell);
    if (!dots[points.shade[at]].has(square)) dots[points.shade[at]].set(square, `M${x.toFixed(1)} ${y.toFixed(1)}h.1`);
  }
  const path = (shade) => shape("path", { d: [...dots[shade].values()].join(""), stroke: style.PROBE_COLOURS[shade], "stroke-width": size, "stroke-linecap": "round" });
  return group("points", style.DRAWING_ORDER.filter((shade) => dots[shade].size).map(path));
}

/** Segments as lines at their `value`. One that is narrow gets a dot, and one beyond the scale a triangle. */
function segments(calls, panel, value) {
  const drawn = (call) => {
    const [x0, x1, y, colour] = [panel.x(call.x0), panel.x(call.x1), panel.y(value(call)), style.SEGMENT_COLOURS[call.shade]];
    const [x, side] = [(x0 + x1) / 2, (value(call) > panel.high) - (value(call) < panel.low)];
    const triangle = side !== 0 && shape("path", { d: `M${x.toFixed(1)} ${y - 5 * side}l5 ${10 * side}h-10z`, fill: colour });
    const dot = x1 - x0 < NARROW && call.shade !== NEUTRAL && shape("circle", { cx: x, cy: y, r: 3, fill: colour });
    const extent = `${placeText(call)}, ${bases(call.size)}${call.probes == null ? "" : `, ${whole(call.probes)} probes`}`;
    return tip(shape("g", {}, line(x0, y, x1, y, colour, 3.5), triangle || dot), `${callText(call)}\n${extent}`);
  };
  return group("segments", style.DRAWING_ORDER.map((shade) => calls.filter((call) => call.shade === shade && value(call) != null).map(drawn)));
}

/** Each breakpoint's 95% interval as a pale band. */
function intervals(breakpoints, panel) {
  const text = (row) => `breakpoint, q-value ${probability(row.q_value)}\n95% within ${placeText({ x0: row.x0, x1: row.x1 + 1 })}`;
  const band = (row) => tip(box(panel.x(row.x0), panel.top, panel.x(row.x1), panel.bottom, "#7a5cba", { "fill-opacity": 0.2 }), text(row));
  return group("intervals", overlapping(breakpoints, panel.view).map(band));
}

/** Rule each kind of chromosome at its own copy numbers, and number the rules in a column for each. */
function copyAxes(axes, panel) {
  const spans = (axis) => overview.stretches[axis.kind].map((span) => span.map(panel.x)).filter(([x0, x1]) => x1 > x0);
  const shown = axes.filter((axis) => spans(axis).reduce((sum, [x0, x1]) => sum + x1 - x0, 0) >= style.MIN_RULED * (panel.right - panel.left));
  const column = (axis, number) => {
    const x = panel.right + 18 + 28 * number;
    let last = Infinity;
    const ticks = axis.log2.map((log2, at) => {
      const y = panel.y(log2);
      if (log2 < panel.low || log2 > panel.high || last - y < FONT_SIZE + 3) return null;
      last = y;
      return [spans(axis).map(([x0, x1]) => line(x0, y, x1, y, style.RULE)), label(x, y, String(axis.copies[at]))];
    });
    return group(`copies-${axis.kind}`, label(x, panel.top - 15, axis.name, { "font-size": 10 }), ticks);
  };
  return [shown.map(column), shown.length > 0 && upright(panel.right + 14 + 28 * shown.length, (panel.top + panel.bottom) / 2, "Copies")];
}

function alleleTrack(sample, calls, panel) {
  const bar = (call) => tip(box(panel.x(call.x0), panel.bottom - 6, panel.x(call.x1), panel.bottom, style.LOH), callText(call));
  return group(
    "alleles", stripes(panel), cloud(sample.alleles, panel),
    segments(calls, panel, (call) => call.baf), segments(calls, panel, (call) => (call.baf == null ? null : 1 - call.baf)),
    group("loh", calls.filter((call) => call.loh).map(bar)), yAxis(panel, "Allele fraction", [0, 0.5, 1]),
  );
}

function bandTrack(panel, top) {
  return group("bands", overlapping(overview.bands, panel.view).map((row) => {
    const [x0, x1] = [panel.x(row.x0), panel.x(row.x1)];
    const ink = { fill: style.DARK_STAINS.includes(row.stain) ? "#fff" : style.INK, "font-size": 10.5 };
    const band = box(x0, top + 8, x1, top + 25, style.STAINS[row.stain], { stroke: style.MUTED, "stroke-width": 0.5 });
    return [tip(band, row.band), x1 - x0 > textWidth(row.band) && label((x0 + x1) / 2, top + 16.5, row.band, ink)];
  }));
}

/** The genes in view or, where they are many, the notable ones. The one that was searched for comes first. */
function placedGenes(panel, marked) {
  const rank = (gene) => 4 * (gene === marked) + 2 * gene.listed + gene.notable;
  const genes = overlapping(overview.genes, panel.view);
  const shown = genes.filter((gene) => genes.length <= MAX_GENES || rank(gene)).sort((a, b) => rank(b) - rank(a));
  return inLanes(shown.map((gene) => ({ ...gene, text: gene.gene, x: middle(gene), strong: rank(gene) > 0 })), panel, GENE_LANES);
}

function geneTrack(genes, panel, top) {
  return group("genes", genes.map((gene) => {
    const [y, fill] = [top + GENE_LANE * gene.lane + 3, gene.strong ? style.INK : style.MUTED];
    const font = { fill, "font-size": 11, "font-weight": gene.strong ? "bold" : "normal" };
    return [box(panel.x(gene.x0), y, panel.x(gene.x1), y + 4, fill), label(gene.at, y + 13, gene.gene, font)];
  }));
}

function drawProfile(sample, view, marked) {
  const [right, zoomed, calls] = [plotWidth($("profile")) - RIGHT, withinOne(view), overlapping(sample.calls, view)];
  const top = 28 + LINE * (zoomed ? 1 : EVENT_LANES);
  const depth = panelOf(LEFT, top, right, top + DEPTH_HEIGHT, view, sample.scales.at(zoomed ? chromosomeAt(view.x0) : -1));
  const alleles = sample.alleles && panelOf(LEFT, depth.bottom + 18, right, depth.bottom + 18 + ALLELE_HEIGHT, view, [-0.08, 1]);
  const { bottom } = alleles ?? depth;
  const genes = zoomed ? placedGenes(depth, marked) : [];
  const lanes = Math.max(0, ...genes.map((gene) => gene.lane + 1));
  const under = zoomed && (lanes || overview.bands.length) ? BAND_HEIGHT + GENE_LANE * lanes + 4 : 0;
  const focal = zoomed ? [] : overlapping(sample.events, view).filter((event) => !event.broad);
  showPlot($("profile"), depth, bottom + under + 44, [
    legend(sample.legend, right),
    stripes(depth),
    marked && overlapping([marked], view).map((gene) => box(depth.x(gene.x0), top, depth.x(gene.x1), bottom, "#fff6d6")),
    copyAxes(sample.copyAxes, depth),
    !sample.copyAxes.length && line(LEFT, depth.y(0), right, depth.y(0), style.RULE),
    zoomed && intervals(sample.breakpoints, depth),
    group("depth", cloud(sample.probes, depth), segments(calls, depth, (call) => call.log2)),
    yAxis(depth, "log2 ratio", roundNumbers(depth.low, depth.high, 8)),
    callouts(focal.map((event) => ({ text: event.name, x: middle(event), y: event.log2, level: event.level })), depth, EVENT_LANES),
    alleles && alleleTrack(sample, calls, alleles),
    under > 0 && [bandTrack(depth, bottom), geneTrack(genes, depth, bottom + BAND_HEIGHT)],
    genomeAxis(depth, bottom + under),
  ]);
}
