// The panel that says what the selected node did, and why.

const LONGEST_LINK = 200;

function markText({status, halted}) {
  if (!halted) return statusText(status);
  return status ? `${statusText(status)}, halted` : statusText('halted');
}

function nodePanel(view, node) {
  if (!node) return [hint('Select a node to see what it did, or why it was skipped or halted.')];
  const parts = [html('div', {class: 'row'}, html('b', {class: 'what'}, node.label),
                      chip(node.class, node.inPlan ? node.class : `${node.class} ${node.id}`)),
                 html('pre', {}, node.text)];
  if (!view.tick) return parts;
  return [...parts, html('p', {}, ...outcome(view, node)), ...callsOf(view, node),
          hint(...totalsOf(view.trace, node))];
}

function outcome(view, node) {
  if (!view.shape.nodes.includes(node)) {
    return [chip('skipped', 'absent'), ' Its plan is not in this tick.'];
  }
  const mark = view.marks.get(node), {skipped, halted} = view.reasons(node);
  if (!mark && view.allMarks.has(node)) {
    return [chip('later', 'not yet'), ' It comes later in this tick.'];
  }
  const link = other => {
    const call = view.bindings.get(other)?.text;
    const isCall = !other.isNamed && !other.children.length && call?.length <= LONGEST_LINK;
    return nodeLink(other, isCall ? call : other.label);
  };
  const because = (start, {decider, text, after}) => [
    ` ${start}, because `, ...decider ? [link(decider), ' '] : [], text,
    ...after ? [' after ', link(after.node), ` returned ${after.status}`] : [],
    '.',
  ];
  const visits = other => view.marks.get(other)?.orders.length ?? 0;
  const parts = [mark ? chip(mark.status ?? 'halted', markText(mark)) : chip('skipped')];
  if (halted) parts.push(...because(mark.halted ? 'Halted' : 'Halted earlier', halted));
  else if (mark?.halted) parts.push(' The trace does not record why it was halted.');
  if (skipped) parts.push(...because('Not ticked', skipped));
  if (visits(node) > 1) parts.push(` Ticked ${count(visits(node))} times.`);
  return parts;
}

// The node's latest call, with its bindings, and its answer to that.
function callsOf({notes, position}, node) {
  const own = notes.filter(note => note.node === node && note.rows);
  const call = own.findLast(note => note.kind === 'called' && note.position <= position);
  const answer = own.findLast(note => note.kind === 'returned' && note.position < position &&
                                      note.position >= (call?.position ?? 0));
  return [['Called as', call], ['Returned as', answer]].filter(([, note]) => note)
    .map(([words, note]) => html('p', {class: 'call'}, `${words} `, html('code', {}, note.text)));
}

function totalsOf(trace, node) {
  const {totals, parent} = node;
  if (!totals.enter) {
    return [isPartial(trace) ? `Not reached in what was seen. ${gapText(trace)}`
                             : 'Never reached in this trace.'];
  }
  const outcomes = STEPS.slice(1).filter(kind => totals[kind])
    .map(kind => `${count(totals[kind])} ${kind}`).join(', ');
  const time = totals.spent ? ` ${duration(totals.spent / totals.enter)} a visit.` : '';
  const summary = `${plural(totals.enter, 'visit')}: ${outcomes}.${time}`;
  if (node.isCleanUp) {
    return [summary, ' It is the clean-up of ', nodeLink(parent),
            ', and is ticked on its own after a halt until it finishes.'];
  }
  if (!(totals.enter > parent.totals?.enter)) return [summary];
  return [summary, ' That is more than its parent has, because ', nodeLink(parent),
          ' can tick it several times in one visit.'];
}
