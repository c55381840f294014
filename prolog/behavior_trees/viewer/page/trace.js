// The ticks that the page holds. viewer/batch.pl writes the batches that are read here.

const STEPS = ['enter', 'success', 'failure', 'running', 'halted', 'error'];
const stepNode = code => code >> 3;
const stepKind = code => STEPS[code & 7];

// A copy of the blackboard every so many ticks bounds the work of a jump.
const CHECKPOINT_SPACING = 200;

class Trace {
  ticks = [];
  #board = new Map();
  #sinceCheckpoint = 0;

  constructor(nodes) {
    this.nodes = nodes;
    this.totals = nodes.map(() => ({...Object.fromEntries(STEPS.map(s => [s, 0])), spent: 0}));
  }

  append(batch) {
    const flows = batch.flows.map(text => Uint32Array.from(text ? text.split(' ') : []));
    const uses = flows.map(() => 0);
    for (const tick of batch.ticks) {
      uses[tick.flow]++;
      tick.flow = flows[tick.flow];
      tick.changes ??= [];
      if (tick.start) this.#board = new Map(tick.start);
      if (tick.start || ++this.#sinceCheckpoint >= CHECKPOINT_SPACING) {
        tick.checkpoint = new Map(this.#board);
        this.#sinceCheckpoint = 0;
      }
      tick.changes.forEach(change => applyChange(this.#board, change));
      this.ticks.push(tick);
    }
    flows.forEach((flow, index) => {
      for (const code of flow) this.totals[stepNode(code)][stepKind(code)] += uses[index];
    });
    batch.spent.forEach((nanoseconds, index) => this.totals[index + 1].spent += nanoseconds);
  }

  // Forgets old ticks, keeping at least `keep`, and returns how many went.
  trim(keep) {
    let first = Math.max(0, this.ticks.length - keep);
    while (first > 0 && !this.ticks[first].checkpoint) first--;
    return this.ticks.splice(0, first).length;
  }

  // The blackboard after `position` steps of a tick, as [key, value at the start, value now].
  blackboard(index, position) {
    let from = index;
    while (from > 0 && !this.ticks[from].checkpoint) from--;
    const start = new Map(this.ticks[from].checkpoint);
    for (const tick of this.ticks.slice(from, index)) {
      tick.changes.forEach(change => applyChange(start, change));
    }
    const now = new Map(start);
    this.ticks[index].changes.filter(change => changeShown(change, position))
      .forEach(change => applyChange(now, change));
    return [...new Set([...start.keys(), ...now.keys()])]
      .map(key => [key, start.get(key), now.get(key)]);
  }

  // What one node did in every tick. Ticks share flows, so each flow is read once.
  history(id) {
    const known = new Map();
    return this.ticks.map(({flow}) => {
      if (!known.has(flow)) {
        const last = flow.findLast(code => stepNode(code) === id);
        known.set(flow, last === undefined ? 'skipped' : stepKind(last));
      }
      return known.get(flow);
    });
  }
}

const changeShown = ([at], position) => at <= position;

function applyChange(board, [, key, value]) {
  if (value === null) board.delete(key);
  else board.set(key, value);
}

// Maps each node touched in the first `position` steps to {orders, status, halted}.
function marksOf(tick, position) {
  const marks = new Map();
  const unfinished = position >= tick.flow.length ? 'error' : 'entered';
  let order = 0;
  for (const code of tick.flow.subarray(0, position)) {
    const id = stepNode(code), kind = stepKind(code);
    if (!marks.has(id)) marks.set(id, {orders: []});
    const mark = marks.get(id);
    if (kind === 'enter') mark.orders.push(++order);
    if (kind !== 'halted') mark.status = kind === 'enter' ? unfinished : kind;
    mark.halted = kind === 'halted';
  }
  return marks;
}

// The node that kept another from being ticked, by the rules of trace/why.pl.
function whySkipped(nodes, tick, marks, id) {
  const ticked = node => marks.get(node)?.orders.length > 0;
  let branch = id;
  while (nodes[branch].parent && !ticked(nodes[branch].parent)) branch = nodes[branch].parent;
  const parent = nodes[nodes[branch].parent];
  if (!parent.id) return null;
  const last = parent.children.findLast(ticked);
  const resumed = parent.rule !== 'own' && last > branch;
  if (marks.get(parent.id).status === 'error' && !resumed) {
    const raised = tick.flow.find(code => stepKind(code) === 'error');
    if (raised) return {id: stepNode(raised), reason: 'raised an exception'};
  }
  if (parent.rule === 'ordered' && last < branch || parent.rule === 'tested' && last) {
    const decider = parent.rule === 'tested' ? parent.children[0] : last;
    return {id: decider, reason: `returned ${marks.get(decider).status}`};
  }
  return {id: parent.id,
          reason: parent.rule === 'own' ? 'chose not to tick that branch'
                                        : 'remembers that the branch has finished'};
}
