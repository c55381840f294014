// The side panels. An element with data-select or data-position acts when it is pressed.

const LIST_ROWS = 120;

const hint = text => html('p', {class: 'faint'}, text);

const nodeLink = node => html('button', {class: 'link', 'data-select': node.id}, node.label);

const figure = (text, kind = '') => html('span', {class: `figure ${kind}`}, text);

function markText({status, halted}) {
  if (!halted) return statusText(status);
  return status ? `${statusText(status)}, halted` : statusText('halted');
}

function nodePanel({nodes, totals}, node, tick, mark, why) {
  if (!node) return [hint('Select a node to see what it did, or why it was skipped.')];
  const total = totals[node.id];
  const parts = [html('div', {class: 'row'}, html('b', {class: 'what'}, node.label),
                      chip(node.class, `${node.class} ${node.id}`)),
                 html('pre', {}, node.text)];
  if (!tick) return parts;
  const now = html('p', {}, mark ? chip(mark.status ?? 'halted', markText(mark)) : chip('skipped'));
  if (why) now.append(' Not ticked, because ', nodeLink(nodes[why.id]), ` ${why.reason}.`);
  if (mark?.orders.length > 1) now.append(` Ticked ${count(mark.orders.length)} times.`);
  const outcomes = STEPS.slice(1).filter(kind => total[kind])
    .map(kind => `${count(total[kind])} ${kind}`).join(', ');
  const time = total.spent ? ` ${duration(total.spent / total.enter)} a visit.` : '';
  return [...parts, now,
          hint(total.enter ? `${plural(total.enter, 'visit')}: ${outcomes}.${time}`
                           : 'Never reached in this trace.')];
}

function blackboardPanel(entries) {
  if (!entries.length) return [hint('Empty.')];
  return entries.map(([key, before, now]) => {
    const value = before === now ? [now]
      : [html('del', {}, before ?? 'unset'), ' → ', html('ins', {}, now ?? 'unset')];
    return html('div', {class: before === now ? 'row' : 'row changed'},
                html('span', {}, key), html('span', {class: 'value'}, ...value));
  });
}

// One row for each visit, halt and change of a tick, with the position at which it happened.
function tickRows(nodes, tick) {
  const rows = [], open = new Map();
  let order = 0, change = 0;
  const addChanges = position => {
    for (; tick.changes[change]?.[0] <= position; change++) {
      const [, key, value] = tick.changes[change];
      const depth = open.size;
      rows.push({position, depth, text: `${key} := ${value ?? 'unset'}`});
    }
  };
  tick.flow.forEach((code, at) => {
    addChanges(at);
    const node = nodes[stepNode(code)], kind = stepKind(code);
    const row = {position: at + 1, depth: node.depth, node, text: node.label};
    if (kind === 'enter') {
      rows.push(Object.assign(row, {order: ++order, status: 'error', end: tick.flow.length}));
      open.set(node, row);
    } else if (kind !== 'halted' && open.has(node)) {
      Object.assign(open.get(node), {status: kind, end: at + 1});
      open.delete(node);
    } else {
      rows.push(Object.assign(row, {status: kind, end: 0}));
    }
  });
  addChanges(tick.flow.length);
  return rows;
}

function eventsPanel(nodes, tick, position) {
  const rows = tickRows(nodes, tick);
  const current = position < tick.flow.length
    ? rows.findLastIndex(row => row.position <= position) : -1;
  const first = clamp(current - LIST_ROWS / 2, 0, Math.max(0, rows.length - LIST_ROWS));
  const shown = rows.slice(first, first + LIST_ROWS).map((row, index) => {
    const state = first + index === current ? 'current' : row.position > position ? 'later' : '';
    const what = html('span', {class: row.node ? 'what' : 'what faint'}, row.text);
    what.style.paddingLeft = `${Math.min(row.depth, 10) * 9}px`;
    return html('div', {class: `row ${state}`, 'data-position': row.position,
                        'data-select': row.node?.id ?? 0},
      figure(row.order ?? ''), what, row.status && row.end <= position ? chip(row.status) : '');
  });
  const rest = rows.length - first - shown.length;
  return [...(tick.errors ?? []).map(error => html('pre', {}, `Exception: ${error}`)), ...shown,
          rest ? hint(`${count(rest)} more; step to them with ↑ and ↓.`) : ''];
}

// The branches never reached, then the nodes by the time spent in them outside their children.
function profilePanel({nodes, totals}) {
  const own = node => Math.max(0, node.children.reduce(
    (left, child) => left - totals[child].spent, totals[node.id].spent));
  const row = (node, ...figures) => html('div', {class: 'row', 'data-select': node.id},
    html('span', {class: 'what'}, node.label), ...figures);
  const all = nodes.slice(1), visits = node => totals[node.id].enter;
  const missed = all.filter(node => !visits(node) && (!node.parent || visits(nodes[node.parent])));
  const reached = all.filter(visits).sort((a, b) => own(b) - own(a) || visits(b) - visits(a));
  return [
    hint(`${count(reached.length)} of ${plural(all.length, 'node')} reached.`),
    ...missed.slice(0, LIST_ROWS).map(node => row(node, chip('skipped', 'never reached'))),
    ...reached.slice(0, LIST_ROWS).map(node => row(node, figure(`${count(visits(node))} ×`, 'wide'),
      totals[1].spent ? figure(duration(own(node)), 'wide') : '')),
  ];
}
