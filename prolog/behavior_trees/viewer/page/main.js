// Connects buttons, keys and the mouse to the viewer.

const viewer = new Viewer();
const {camera} = viewer;

// Each command has its keys, and the id of its button if it has one.
const COMMANDS = [
  [['Home'], 'first', () => viewer.seek(0)],
  [['End'], 'end', () => viewer.seek(viewer.lastIndex)],
  [['ArrowLeft'], 'previous', () => viewer.seek(viewer.index - 1)],
  [['ArrowRight'], 'next', () => viewer.seek(viewer.index + 1)],
  [['PageUp'], null, () => viewer.seek(viewer.index - 100)],
  [['PageDown'], null, () => viewer.seek(viewer.index + 100)],
  [['ArrowUp'], null, () => viewer.stepEvent(-1)],
  [['ArrowDown'], null, () => viewer.stepEvent(1)],
  [[','], null, () => viewer.seekChange(-1)],
  [['.'], null, () => viewer.seekChange(1)],
  [[' '], 'play', () => viewer.play(!viewer.playing)],
  [['j'], null, () => viewer.selectNeighbour(1)],
  [['k'], null, () => viewer.selectNeighbour(-1)],
  [['Escape'], null, () => viewer.select(null)],
  [['/'], null, () => $('search').select()],
  [[], 'found-nodes', () => viewer.selectFound(1)],
  [['n'], 'found-ticks', () => viewer.seekFound(1)],
  [['b'], null, () => viewer.seekFound(-1)],
  [['c'], null, () => viewer.toggleFold(viewer.selected)],
  [['h'], 'fold', () => viewer.toggleFoldSkipped()],
  [['+', '='], 'zoom-in', () => camera.zoom(1.3)],
  [['-'], 'zoom-out', () => camera.zoom(1 / 1.3)],
  [['f'], 'fit', () => camera.fit()],
  [['a'], 'follow', () => viewer.toggleFollow()],
  [['t'], 'turn', () => viewer.turn()],
  [['d'], 'ports', () => viewer.togglePorts()],
  [['Shift+ArrowLeft'], null, () => camera.pan(80, 0)],
  [['Shift+ArrowRight'], null, () => camera.pan(-80, 0)],
  [['Shift+ArrowUp'], null, () => camera.pan(0, 80)],
  [['Shift+ArrowDown'], null, () => camera.pan(0, -80)],
  [['p'], 'pause', () => viewer.command(viewer.link?.state === 'paused' ? 'resume' : 'pause')],
  [['s'], 'step', () => viewer.command('step')],
  [[], 'save', () => saveTraces(viewer.traces)],
  [['?'], 'help', () => $('keys').showModal()],
];

const keyCommands = new Map(COMMANDS.flatMap(([keys, , run]) => keys.map(key => [key, run])));
for (const [, id, run] of COMMANDS) if (id) $(id).addEventListener('click', run);
document.querySelectorAll('[data-mode]').forEach((button, index) => {
  const run = () => viewer.change({mode: button.dataset.mode});
  button.addEventListener('click', run);
  keyCommands.set(String(index + 1), run);
});

const PANEL_KEYS = ['ArrowUp', 'ArrowDown', 'PageUp', 'PageDown', 'Home', 'End'];

addEventListener('keydown', event => {
  const {key, target} = event;
  if (event.ctrlKey || event.metaKey || event.altKey || $('keys').open) return;
  if (target.matches('input, select')) {
    if (key !== 'Escape') return;
    event.preventDefault();  // which would empty the search box
    return target.blur();
  }
  if (key === ' ' && target.matches('button')) return;
  const name = key.length === 1 ? key.toLowerCase() : event.shiftKey ? `Shift+${key}` : key;
  if (!keyCommands.has(name) || PANEL_KEYS.includes(name) && target.closest('aside')) return;
  event.preventDefault();
  keyCommands.get(name)();
});

// A button pressed with the mouse does not keep the focus, so that Space still plays.
addEventListener('click', event => event.detail && event.target.closest('button')?.blur());

const nodeWithId = id => Number(id) ? viewer.trace.nodes[id] : null;
const nodeAt = event => nodeWithId(event.target.closest('[data-node]')?.dataset.node);
$('tree').addEventListener('click', event => {
  if (!camera.dragged) viewer.change({selected: nodeAt(event)});
});
$('tree').addEventListener('dblclick', event => viewer.toggleFold(nodeAt(event)));

// The panels are rebuilt at each tick, which can come between a press and its release. A press
// does not move the focus there, so that the arrows go on stepping.
function pressInPanel(event) {
  const pressed = event.target.closest('[data-select], [data-tick]');
  if (!pressed) return;
  const {select, position, tick} = pressed.dataset;
  event.preventDefault();
  if (event.detail) document.activeElement.blur();
  if (tick) viewer.seekNumber(Number(tick));
  if (position) viewer.showStep(Number(position));
  if (select) viewer.select(nodeWithId(select));
}
for (const panel of document.querySelectorAll('aside, #notices')) {
  panel.addEventListener('mousedown', pressInPanel);
  panel.addEventListener('click', event => event.detail || pressInPanel(event));
}

$('search').addEventListener('input', event => viewer.find(event.target.value));
$('search').addEventListener('keydown', event => {
  if (event.key === 'Enter') viewer.selectFound(event.shiftKey ? -1 : 1);
});
$('number').addEventListener('change', ({target}) => {
  if (target.value) viewer.seekNumber(Number(target.value));
  target.value = viewer.tick?.number ?? '';
});
$('version').addEventListener('change', ({target}) => {
  viewer.open(viewer.traces[target.selectedIndex]);
  target.blur();
});
$('speed').addEventListener('change', () => viewer.play(viewer.playing));
new ResizeObserver(() => {
  camera.show(camera.bounds);
  viewer.change({});
}).observe($('tree'));
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => viewer.change({}));
