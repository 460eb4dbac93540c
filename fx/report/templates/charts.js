// Draws a blocks.Chart with Plotly. The legend and the table of values are plain HTML, so that a
// keyboard reaches them and they take no room from the plot.
const COLORS = 7; // --line-0 and on, in page.css.
const WIDEST_LINEAR = 20;
// Hollow, so that lines which coincide can all be seen.
const SYMBOLS = ["circle-open", "square-open", "diamond-open", "x-thin-open", "triangle-up-open"];

// Plotly cannot read light-dark(), so the browser resolves each colour first.
function color(name) {
  const probe = document.querySelector("noscript");
  probe.style.color = `var(--${name})`;
  return getComputedStyle(probe).color;
}

// Plotly reads tags in any text, and %{...} in some.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("%{", "% {");

// A wide axis is logarithmic. A narrow one starts at zero, so that noise does not look like a cliff.
function axis({ title, wide, unit, ticks }, values) {
  const log = wide && Math.max(...values) > WIDEST_LINEAR * Math.min(...values);
  return {
    title: { text: plain(title) + (log ? ", logarithmic" : ""), font: { size: 12 }, standoff: 8 },
    type: log ? "log" : "linear",
    rangemode: ticks.length ? "normal" : "tozero",
    ticksuffix: unit,
    tickformat: unit ? "~s" : "",
    dtick: log && !ticks.length ? 1 : undefined,
    tickvals: ticks.length ? ticks.map((tick) => tick.x) : undefined,
    ticktext: ticks.map((tick) => plain(tick.text)),
    ticklabeloverflow: "allow",
    gridcolor: color("rule"),
    zeroline: false,
    automargin: true,
    fixedrange: true,
  };
}

// A line keeps its colour while it is shown, and a new one takes the first that is free.
const colorsInUse = new WeakMap();

function assignColors(figure, lines) {
  const before = colorsInUse.get(figure) ?? new Map();
  const slots = new Map([...before].filter(([name]) => lines.some((line) => line.name === name)));
  for (const { name } of lines.filter((line) => !line.steps && !slots.has(line.name))) {
    let slot = 0;
    while ([...slots.values()].includes(slot)) slot++;
    slots.set(name, slot);
  }
  colorsInUse.set(figure, slots);
  return lines.map((line) => {
    const slot = slots.get(line.name) ?? 0;
    const dash = slot >= COLORS ? "dash" : line.exact ? "solid" : "dot";
    return { ...line, slot, dash, color: color(line.steps ? "faint" : `line-${slot % COLORS}`) };
  });
}

function trace({ name, dots, steps, slot, dash, color }) {
  return {
    x: dots.map((dot) => dot.x),
    y: dots.map((dot) => dot.y),
    hovertext: dots.map((dot) => [name, dot.where, dot.text].map(plain).join("<br>")),
    hoverinfo: "text",
    mode: steps ? "lines" : "lines+markers",
    line: { color, dash, width: steps ? 7 : 2, shape: steps ? "hv" : "linear" },
    marker: { symbol: SYMBOLS[slot % SYMBOLS.length], size: dots.length > 15 ? 7 : 10, line: { width: 1.5 } },
  };
}

// Each point's noise, as a shaded band that reaches a little to either side of it.
function band({ dots, color }) {
  const stretches = [[]];
  for (const dot of dots) dot.band ? stretches.at(-1).push(dot) : stretches.push([]);
  const edge = (stretch, side) => stretch.flatMap(({ x, band }) => [[x - 0.1, band[side]], [x + 0.1, band[side]]]);
  return stretches.filter((stretch) => stretch.length).map((stretch) => {
    const outline = [...edge(stretch, 0), ...edge(stretch, 1).reverse()];
    const [x, y] = [0, 1].map((axis) => outline.map((corner) => corner[axis]));
    return { x, y, mode: "none", fill: "toself", fillcolor: color, opacity: 0.2, hoverinfo: "skip" };
  });
}

function layout(chart, lines) {
  const dots = lines.flatMap((line) => line.dots).filter((dot) => dot.y !== null);
  const xaxis = axis(chart.x, dots.map((dot) => dot.x));
  const yaxis = axis(chart.y, [...dots, ...chart.rules].map((dot) => dot.y));
  const height = (y) => (yaxis.type === "log" ? Math.log10(y) : y);
  const across = { xref: "paper", x0: 0, x1: 1, line: { color: color("soft"), dash: "dash", width: 1 } };
  const middle = (Math.min(...dots.map((dot) => dot.x)) + Math.max(...dots.map((dot) => dot.x))) / 2;
  const down = { yref: "paper", y0: 0, y1: 1, fillcolor: color("panel"), line: { width: 0 } };
  const label = { font: { color: color("soft"), size: 12 } };
  return {
    xaxis,
    yaxis,
    shapes: [
      ...chart.rules.map(({ y }) => ({ ...across, type: "line", y0: y, y1: y })),
      ...chart.gaps.map(({ x }) => ({ ...down, layer: "below", x0: x - 0.4, x1: x + 0.4 })),
    ],
    annotations: [
      ...chart.rules.map(({ y, text }) => ({
        ...label, text, xref: "paper", x: 0, y: height(y), yanchor: "bottom", showarrow: false,
      })),
      ...chart.gaps.filter(({ text }) => text).map(({ x, text }) => ({
        ...label, text, x, yref: "paper", y: 1, yanchor: "top", textangle: -90, showarrow: false,
      })),
      ...lines.flatMap((line) => line.marks).map(({ x, y, text, tone }) => ({
        x, y: height(y), text, ax: x > middle ? -45 : 45, ay: tone === "gain" ? 26 : -26,
        font: { color: color(tone), size: 12 }, arrowcolor: color(tone), bgcolor: color("paper"),
      })),
    ],
    margin: { t: 16, r: 12, b: 8, l: 8 },
    font: { family: "system-ui, sans-serif", size: 12, color: color("soft") },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    showlegend: false,
    dragmode: false, // Or a swipe would zoom the chart rather than scroll the page.
  };
}

function valuesTable(lines) {
  const table = document.createElement("table");
  const addRow = (tag, texts) => {
    const cells = texts.map((textContent) => Object.assign(document.createElement(tag), { textContent }));
    table.insertRow().append(...cells);
  };
  const dots = lines.flatMap((line) => line.dots).filter((dot) => dot.y !== null);
  addRow("th", ["", ...lines.map((line) => line.name)]);
  for (const [x, where] of new Map(dots.sort((a, b) => a.x - b.x).map((dot) => [dot.x, dot.where]))) {
    const at = (line) => [...line.dots, ...line.marks].filter((dot) => dot.x === x && dot.text);
    addRow("td", [where, ...lines.map((line) => at(line).map((dot) => dot.text).join(", "))]);
  }
  return table;
}

function drawChart(figure) {
  // Plotly takes a while to start, so it waits until a view needs it.
  if (!window.Plotly) {
    const { textContent } = document.getElementById("plotly");
    document.head.append(Object.assign(document.createElement("script"), { textContent }));
  }
  const chart = JSON.parse(figure.querySelector("script").textContent);
  const boxes = new Map([...figure.querySelectorAll("input")].map((box) => [box.dataset.line, box]));
  const boxOf = (line) => boxes.get(line.name);
  const lines = assignColors(figure, chart.lines.filter((line) => boxOf(line).checked));
  for (const box of boxes.values()) box.nextElementSibling.style.borderTop = "";
  for (const line of lines) {
    const style = { solid: "solid", dot: "dotted", dash: "dashed" }[line.dash];
    boxOf(line).nextElementSibling.style.borderTop = `${line.steps ? 7 : 4}px ${style} ${line.color}`;
  }
  figure.querySelector(".values > div").replaceChildren(valuesTable(lines));
  const options = { responsive: true, displayModeBar: false, doubleClick: false };
  const traces = [...lines.flatMap(band), ...lines.map(trace)];
  Plotly.react(figure.querySelector(".plot"), traces, layout(chart, lines), options);
}
