// The list of all that happened in a tick, in order.

const AUTHORS = {halt: 'halt hook', environment: 'environment', outside: 'outside',
                 monitor: 'monitor'};

const figure = (text, kind = '') => html('span', {class: `figure ${kind}`}, text);

// A line has the position at which it happened, and `end`, from which on its status is known.
function tickLines({tick: {flow}, notes}) {
  const lines = [], open = new Map(), latest = new Map();
  let order = 0, next = 0;
  const addNotes = position => {
    for (; notes[next]?.position <= position; next++) {
      const note = notes[next];
      if (note.kind === 'called' && latest.has(note.node)) latest.get(note.node).call = note.text;
      else for (const line of noteLines(note)) lines.push(line);
    }
  };
  addNotes(0);
  flow.forEachStep((node, kind, position) => {
    const line = {position, depth: node.depth, node, isStep: true};
    if (kind === 'enter') {
      lines.push(Object.assign(line, {order: ++order, status: 'error', end: flow.length}));
      open.set(node, line);
      latest.set(node, line);
    } else if (kind !== 'halted' && open.has(node)) {
      Object.assign(open.get(node), {status: kind, end: position});
      open.delete(node);
    } else {
      lines.push(Object.assign(line, {status: kind, end: 0}));
      latest.set(node, line);
    }
    addNotes(position);
  });
  return lines;
}

function noteLines(note) {
  const {kind, position, node, text} = note;
  const line = {position, node, depth: node ? node.depth + 1 : 0, tag: AUTHORS[note.author]};
  switch (kind) {
    case 'changed':
      return (note.elements ?? [['', note.old, note.now]])
        .map(([index, ...values]) => ({...line, text: note.key + index, values}));
    case 'asserted': return [{...line, text: `+ ${text}`}];
    case 'retracted': return [{...line, text: `− ${text}`}];
    case 'returned': return [{...line, text: `↳ ${text}`}];
    case 'expired': return [{...line, text: 'its time ran out'}];
    case 'verdict': return [{...line, text: `${note.name || text}: ${note.verdict}`}];
    default: return [];
  }
}

function lineText({isStep, node, call, text}) {
  if (!isStep) return text;
  return !call ? node.label : node.isNamed ? `${node.label}: ${call}` : call;
}

function showTick(list, view, search) {
  const {position} = view, lines = tickLines(view);
  const current = position < view.tick.flow.length
    ? lines.findLastIndex(line => line.isStep && line.position <= position) : -1;
  const errors = view.notes.filter(note => note.kind === 'raised')
    .map(({text}) => html('pre', {class: 'error', 'data-paint': 'error'}, text));
  const isFound = line => [lineText(line), ...line.values ?? []].some(part => search.matches(part));
  list.show(errors, lines, (line, index) => {
    const what = html('span', {class: line.isStep ? 'what' : 'what note'},
                      html('bdi', {}, lineText(line)),
                      ...line.values ? [': ', ...chain(line.values)] : []);
    what.title = what.textContent;
    what.style.paddingLeft = `${Math.min(line.depth, 10) * 7}px`;
    const state = index === current ? 'current' : line.position > position ? 'later' : '';
    const tag = line.isStep && line.node.isCleanUp ? 'clean-up' : line.tag;
    return html('div', {class: `row ${state} ${isFound(line) ? 'found' : ''}`,
                        'data-position': line.position, 'data-select': line.node?.id ?? 0},
                figure(line.order ?? ''), what, tag ? html('small', {}, tag) : '',
                line.status && line.end <= position ? chip(line.status) : '');
  });
  if (!view.hasMoved) return;
  if (errors.length && current < 0) list.frame.scrollTop = 0;
  else list.reveal(current >= 0 || search.isEmpty ? current : lines.findIndex(isFound));
}
