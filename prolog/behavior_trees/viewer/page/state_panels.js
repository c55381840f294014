// The panels of the blackboard and of the facts.

const VALUES_IN_A_CHAIN = 4;
const ELEMENTS_SHOWN = 50;

// Values with arrows between them. Each is isolated, lest right-to-left text turn the arrows round.
function chain(values) {
  const shown = values.length > VALUES_IN_A_CHAIN
    ? [values[0], '…', ...values.slice(2 - VALUES_IN_A_CHAIN)] : values;
  const texts = shown.map(value => value ?? 'unset');
  return [...texts.slice(0, -1).flatMap(text => [html('del', {}, text), ' → ']),
          html('ins', {}, texts.at(-1))];
}

// Maps each variable that has changed to its values, and to those of its elements that changed.
function changesSoFar({notes, position}) {
  const changes = new Map();
  const extend = (map, key, old, now) => {
    if (!map.has(key)) map.set(key, [old]);
    map.get(key).push(now);
  };
  for (const note of notes.filter(n => n.kind === 'changed' && n.position <= position)) {
    if (!changes.has(note.key)) changes.set(note.key, new Map());
    const parts = changes.get(note.key);
    for (const [index, old, now] of note.elements ?? [['', note.old, note.now]]) {
      extend(parts, index, old, now);
    }
  }
  return changes;
}

function blackboardLines(view) {
  const changes = changesSoFar(view);
  return [...view.trace.keys].flatMap(key => {
    const value = view.state.value(key), parts = [...changes.get(key) ?? []];
    const lines = parts.slice(0, ELEMENTS_SHOWN)
      .map(([index, values]) => ({key: key + index, values}));
    const rest = parts.length - lines.length;
    if (rest) lines.push({key, remark: `${count(rest)} more changes under "This tick"`});
    if (value === null || changes.get(key)?.has('')) return lines;
    return [...lines, value === undefined ? {key, remark: 'unknown'} : {key, value}];
  });
}

function showBlackboard(list, view) {
  const lines = view.tick ? blackboardLines(view) : [];
  const heading = view.tick && !view.state.series.isComplete && (lines.length || !view.isLive)
    ? 'The trace lacks the values that these ticks started with. Only changes tell them.'
    : lines.length ? '' : 'Empty.';
  list.show(heading ? [hint(heading)] : [], lines, ({key, value, values, remark}) =>
    html('div', {class: values ? 'row changed' : 'row'}, html('bdi', {}, key),
         html('span', {class: remark ? 'value faint' : 'value'},
              ...values ? chain(values) : [remark ?? value])));
  if (view.hasMoved) list.reveal(lines.findIndex(line => line.values));
}

// This tick's changes come first, and then the other facts in alphabetical order.
function showFacts(list, view) {
  const changes = view.notes.filter(({kind, position}) =>
    (kind === 'asserted' || kind === 'retracted') && position <= view.position);
  const unchanged = new Map(view.state?.facts);
  for (const {kind, text} of changes) {
    if (kind === 'asserted') unchanged.set(text, unchanged.get(text) - 1);
  }
  const copies = ([text, length]) => Array.from({length}, () => text);
  const others = [...unchanged].flatMap(copies).sort();
  const heading = view.state?.series.isComplete === false
    ? [hint('The trace lacks the facts that these ticks started with.')] : [];
  list.show(heading, [...changes, ...others.map(text => ({text}))], ({kind, text}) =>
    html('div', {class: kind ? 'row changed' : 'row'},
         html('span', {class: 'sign'}, {asserted: '+', retracted: '−'}[kind] ?? ''),
         html({asserted: 'ins', retracted: 'del'}[kind] ?? 'bdi', {class: 'clause'}, text)));
  if (view.hasMoved && changes.length) list.reveal(0);
}
