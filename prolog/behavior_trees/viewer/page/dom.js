// Everything from a trace enters the page through these, as text nodes, and never as markup.

const $ = id => document.getElementById(id);

// The page as it came, of which "Save ticks" makes a copy.
const blankPage = document.documentElement.cloneNode(true);

const data = JSON.parse($('data').textContent);
const {palette} = data;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS($('tree').namespaceURI, tag), attributes, children);

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

const count = number => number.toLocaleString('en');

const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

function duration(nanoseconds) {
  const [size, unit] = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']].find(([s]) => nanoseconds >= s)
    ?? [1, 'ns'];
  return `${Number((nanoseconds / size).toPrecision(3))} ${unit}`;
}

const statusText = paint => `${palette[paint].sign} ${paint}`.trim();

const chip = (paint, text = statusText(paint)) =>
  html('span', {class: 'chip', 'data-paint': paint}, text);

const hint = (...parts) => html('p', {class: 'faint'}, ...parts);

// An element with data-select, data-position or data-tick acts when it is pressed.
const nodeLink = (node, text = node.label) =>
  html('button', {class: 'link', 'data-select': node.id}, text);

const tickLink = ({number}) =>
  html('button', {class: 'link', 'data-tick': number}, `tick ${count(number)}`);

// Leaves an element alone while its text is the same, so that it keeps the focus and the selection.
function update(element, ...children) {
  const fresh = html('div', {}, ...children);
  if (fresh.innerHTML !== element.innerHTML) element.replaceChildren(...fresh.childNodes);
}
