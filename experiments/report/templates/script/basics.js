// The study's values, the reader's choice, and what every drawing needs.
// Every statistic comes from Python: the script only picks values, and places them.

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), letter => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const one = selector => document.querySelector(selector);
const data = await (await unpack(one("#data").textContent)).json();
const solvers = new Map(data.solvers.map(solver => [solver.name, solver]));
const chosen = { solvers: new Set(solvers.keys()), families: data.families.map(() => true) };
const isChosen = position => chosen.families[data.instances.family[position]];

const SVG_TAGS = new Set(["svg", "g", "path", "text", "title"]);

// Children are nodes or plain text, so a name can never become markup.
function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Where a value lies on a scale, from 0 to 1.
function along(scale) {
  const flat = scale.log ? Math.log : Number;
  const start = flat(scale.least), length = flat(scale.most) - start;
  return value => (flat(value) - start) / length;
}

function ticksThatFit(scale, pixels, room) {
  const place = along(scale), kept = [];
  for (const [value, text] of scale.ticks) {
    const share = place(value);
    if (!kept.length || (share - kept.at(-1).share) * pixels >= room) kept.push({ share, text });
  }
  return kept;
}

const LETTER = 7; // pixels
const widestTick = scale => LETTER * Math.max(...scale.ticks.map(([, text]) => text.length));

function duration(seconds) {
  const [scale, unit] = seconds >= 1 ? [1, "s"] : seconds >= 1e-3 ? [1e3, "ms"] : [1e6, "µs"];
  return `${Number((seconds * scale).toPrecision(5))} ${unit}`;
}

function showTip(event, text) {
  const tip = one("#tip");
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  const below = event.clientY + 16 + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${below ? event.clientY + 16 : event.clientY - 10 - tip.offsetHeight}px`;
}

// `find` takes a place in the node, as shares of its sides, and returns { text, position }.
function makeReadable(node, find) {
  const under = event => {
    const box = node.getBoundingClientRect();
    return find((event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
  };
  node.addEventListener("pointermove", event => showTip(event, under(event)?.text));
  node.addEventListener("mouseleave", event => showTip(event, ""));
  node.addEventListener("click", event => {
    const found = under(event);
    if (found?.position === undefined) showTip(event, found?.text);
    else openInstance(found.position);
  });
}
addEventListener("scroll", event => showTip(event, ""), { passive: true });
