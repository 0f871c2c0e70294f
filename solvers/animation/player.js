// Plays the searches in `data`. A step enters a node or leaves one; step 0 is the empty board.

const CHART_COLUMNS = 500;
const format = (number) => number.toLocaleString("en-US");
const byId = (id) => document.getElementById(id);
const squareOf = (cell) => [Math.floor(cell / data.cols), cell % data.cols];
const nameOf = (cell) => `(${squareOf(cell)})`;
const centreOf = (cell) => squareOf(cell).map((index) => 100 * index + 50).reverse();

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint16Array(await new Response(stream).arrayBuffer());
}

class Search {
  constructor(recording, cells, depths) {
    Object.assign(this, recording, { cells, depths });
    this.cellDue = new Map(Object.entries(this.reserved).map(([cell, depth]) => [depth, +cell]));
    // The search tree: each node's parent and its elder sibling, or -1.
    this.parents = new Int32Array(cells.length);
    this.elders = new Int32Array(cells.length);
    const latest = new Int32Array(data.size + 1).fill(-1);
    for (let node = 0; node < cells.length; node++) {
      const depth = depths[node];
      this.parents[node] = latest[depth - 1];
      this.elders[node] = latest[depth] > latest[depth - 1] ? latest[depth] : -1;
      latest[depth] = node;
    }
    this.deadEnds = new Int32Array(data.rows * data.cols); // on each cell, in `tallied` nodes
    this.tallied = 0;
  }

  enteredAt(node) {
    return 2 * (node + 1) - this.depths[node];
  }

  nodesBy(step) {
    let [low, high] = [0, this.cells.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.enteredAt(middle) <= step) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  isDeadEnd(node) {
    if (node === this.cells.length - 1) return this.outcome === "no tour";
    return this.depths[node + 1] <= this.depths[node];
  }

  tallyDeadEnds(nodes) {
    for (; this.tallied < nodes; this.tallied++) {
      if (this.isDeadEnd(this.tallied)) this.deadEnds[this.cells[this.tallied]]++;
    }
    while (this.tallied > nodes) {
      if (this.isDeadEnd(--this.tallied)) this.deadEnds[this.cells[this.tallied]]--;
    }
  }

  momentAt(step) {
    const nodes = this.nodesBy(step);
    let [head, left] = [nodes - 1, -1];
    for (let back = nodes ? step - this.enteredAt(head) : 0; back > 0; back--) {
      [head, left] = [this.parents[head], head];
    }
    const [path, failed] = [[], []];
    for (let node = head; node >= 0; node = this.parents[node]) path.push(this.cells[node]);
    for (let node = left; node >= 0; node = this.elders[node]) failed.push(this.cells[node]);
    const [visited, next] = [new Set(path), path.length + 1];
    const onward = (cell) => this.moves[cell].filter((other) => !visited.has(other));
    const candidates = (path.length ? onward(path[0]) : [])
      .filter((cell) => (this.reserved[cell] ?? next) === next)
      .filter((cell) => (this.cellDue.get(next) ?? cell) === cell && !failed.includes(cell))
      .map((cell) => [cell, this.fixedDegrees?.[cell] ?? onward(cell).length]);
    this.tallyDeadEnds(nodes);
    const isStuck = head >= 0 && this.isDeadEnd(head);
    return { nodes, path: path.reverse(), failed, candidates, isStuck };
  }
}

function mark(kind, cell, text) {
  const [x, y] = centreOf(cell);
  const shape = {
    candidate: `<rect x="${x - 29}" y="${y - 29}" width="58" height="58" rx="8"/>`,
    failed: "",
    reserved: "",
  }[kind] ?? `<circle cx="${x}" cy="${y}" r="30"/>`;
  const size = kind === "failed" ? 64 : Math.min(36, 80 / `${text}`.length);
  return `<g class="${kind}">${shape}<text x="${x}" y="${y}" font-size="${size}">${text}</text></g>`;
}

function boardMarks(search, { path, failed, candidates, isStuck }, isTour) {
  const marks = [];
  const most = Math.max(4, ...search.deadEnds);
  search.deadEnds.forEach((count, cell) => {
    const [x, y] = centreOf(cell).map((centre) => centre - 50);
    const look = `opacity="${0.1 + (0.35 * count) / most}" width="100" height="100"`;
    if (count) marks.push(`<rect class="heat" x="${x}" y="${y}" ${look}/>`);
  });
  const line = isTour && data.closed ? [...path, path[0]] : path;
  marks.push(`<polyline class="path" points="${line.map(centreOf).join(" ")}"/>`);
  for (const [depth, cell] of search.cellDue) {
    if (depth > path.length && !failed.includes(cell)) marks.push(mark("reserved", cell, depth));
  }
  path.forEach((cell, index) => {
    if (index === path.length - 1) marks.push(mark(isStuck ? "stuck" : "head", cell, index + 1));
    else if (data.size <= 400) marks.push(mark("visited", cell, index + 1));
  });
  for (const cell of failed) marks.push(mark("failed", cell, "✕"));
  for (const [cell, degree] of candidates) marks.push(mark("candidate", cell, degree));
  return marks.join("");
}

function statusOf(search, { path, failed, isStuck }, isOver) {
  const head = path.at(-1);
  if (isOver) return `${search.outcome === "cut" ? "Here the recording is" : "Finished:"} ${search.summary}.`;
  if (isStuck) return `Dead end at ${nameOf(head)}${path.length === data.size ? ": the tour does not close" : ""}.`;
  if (!path.length) return failed.length ? `No tour starts at ${nameOf(failed[0])}.` : "Ready.";
  return failed.length ? `Back from ${nameOf(failed[0])} to ${nameOf(head)}.` : `On to ${nameOf(head)}.`;
}

// The band between the least and the greatest depth in each column of the chart.
function depthOutline(search, columns) {
  const [lows, highs] = [Array(columns + 1).fill(data.size), Array(columns + 1).fill(0)];
  for (let step = 0, node = 0, depth = 0; step <= search.steps; step++) {
    if (step) depth = search.enteredAt(node) === step ? search.depths[node++] : depth - 1;
    const column = Math.round((step * columns) / Math.max(1, search.steps));
    lows[column] = Math.min(lows[column], depth);
    highs[column] = Math.max(highs[column], depth);
  }
  const points = (depths) => depths.map((depth, column) => `${column},${data.size - depth}`);
  return `M${[...points(highs), ...points(lows).reverse()].join("L")}Z`;
}

// Sets up one search's part of the page, and returns the function that shows a step in it.
function panel(search, section) {
  const part = (selector) => section.querySelector(selector);
  const [chart, columns] = [part(".chart"), Math.max(1, Math.min(CHART_COLUMNS, search.steps))];
  chart.setAttribute("viewBox", `0 0 ${columns} ${data.size}`);
  if (search.steps) part(".depth").setAttribute("d", depthOutline(search, columns));
  chart.onclick = (event) => {
    const box = chart.getBoundingClientRect();
    jumpTo(Math.round((search.steps * (event.clientX - box.left)) / box.width));
  };
  let shown = -1;
  return (wanted) => {
    const step = Math.min(wanted, search.steps);
    if (step === shown) return;
    shown = step;
    const [moment, isOver] = [search.momentAt(step), step === search.steps];
    const deadEnds = search.deadEnds.reduce((sum, count) => sum + count);
    part(".board g").innerHTML = boardMarks(search, moment, isOver && search.outcome === "tour");
    part(".status").textContent = statusOf(search, moment, isOver);
    part(".counts").textContent =
      `Nodes: ${format(moment.nodes)} · Depth: ${moment.path.length} · Dead ends: ${format(deadEnds)}`;
    const x = (step * columns) / Math.max(1, search.steps);
    for (const end of ["x1", "x2"]) part(".chart line").setAttribute(end, x);
  };
}

const sections = document.querySelectorAll("section");
const panels = await Promise.all(
  data.searches.map(async (one, index) =>
    panel(new Search(one, await unpack(one.cells), await unpack(one.depths)), sections[index]),
  ),
);
const lastStep = Math.max(...data.searches.map((search) => search.steps));
let position = 0; // with a fraction of a step while playing
let frame = null; // the request for the next frame while playing

function show(wanted) {
  position = Math.max(0, Math.min(lastStep, wanted));
  const step = Math.floor(position);
  byId("slider").value = step;
  byId("position").textContent = `Step ${format(step)} of ${format(lastStep)}`;
  for (const showIn of panels) showIn(step);
}

function pause() {
  cancelAnimationFrame(frame);
  frame = null;
  byId("play").textContent = "Play";
}

function play() {
  if (position >= lastStep) show(0);
  byId("play").textContent = "Pause";
  let before = performance.now();
  frame = requestAnimationFrame(function advance() {
    const now = performance.now();
    const seconds = Math.min(0.25, (now - before) / 1000); // a hidden tab does not run ahead
    before = now;
    show(position + seconds * byId("speed").value);
    if (position < lastStep) frame = requestAnimationFrame(advance);
    else pause();
  });
}

function jumpTo(step) {
  pause();
  show(step);
}

byId("play").onclick = () => (frame === null ? play() : pause());
byId("back").onclick = () => jumpTo(Math.floor(position) - 1);
byId("forward").onclick = () => jumpTo(Math.floor(position) + 1);
byId("slider").max = lastStep;
byId("slider").oninput = (event) => jumpTo(+event.target.value);
document.onkeydown = ({ key, target }) => {
  const way = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (way && !target.matches("input, select")) jumpTo(Math.floor(position) + way); // those have their own
};
for (const control of document.forms[0].elements) control.disabled = false;
show(1);
