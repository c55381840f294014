// One tick, as viewer/batch.pl and viewer/notes.pl write it.

const STEPS = ['enter', 'success', 'failure', 'running', 'halted', 'error'];

const NOTE_FIELDS = {
  value: ['key', 'now'],
  fact: ['text'],
  changed: ['author', 'node', 'key', 'old', 'now', 'elements'],
  asserted: ['author', 'node', 'text'],
  retracted: ['author', 'node', 'text'],
  called: ['node', 'text', 'rows'],
  returned: ['node', 'text', 'rows'],
  raised: ['node', 'text'],
  verdict: ['verdict', 'name', 'text'],
  assumed: ['what'],
  expired: ['node'],
};

const numbers = (text, type = Uint32Array) => type.from(text ? text.split(' ') : []);

const pairs = items =>
  Array.from({length: items.length / 2}, (_, index) => [items[2 * index], items[2 * index + 1]]);

const readNote = ([kind, ...values]) =>
  Object.fromEntries([['kind', kind], ...values.map((value, i) => [NOTE_FIELDS[kind][i], value])]);

// A way through the tree, which many ticks share. Only the ids of the tree's own nodes are the same
// in every tick, so those of a plan's nodes are looked up.
class Flow {
  plans = [];  // the root of each
  #planNodes = new Map();
  #reasons;

  constructor({steps, plans, skipped, halted}, trace) {
    this.trace = trace;
    for (const [caller, offset, descriptions] of plans) {
      const nodes = trace.planNodes(this.node(caller), descriptions);
      nodes.forEach((node, index) => this.#planNodes.set(offset + index + 1, node));
      this.plans.push(nodes[0]);
    }
    this.codes = numbers(steps);
    this.#reasons = {skipped, halted};
  }

  // Maps nodes to {decider, text}. The kind is 'skipped' or 'halted'.
  reasons(kind) {
    return new Map(this.#reasons[kind].flatMap(([text, ids]) => pairs(numbers(ids))
      .map(([id, decider]) => [this.node(id), {decider: this.node(decider), text}])));
  }

  get length() { return this.codes.length; }

  node(id) { return id ? this.#planNodes.get(id) ?? this.trace.nodes[id] : null; }

  forEachStep(visit, length = Infinity) {
    this.codes.subarray(0, length)
      .forEach((code, index) => visit(this.node(code >> 3), STEPS[code & 7], index + 1));
  }

  // Maps each node touched in the first `position` steps to {orders, status, halted}.
  marks(position = Infinity) {
    const marks = new Map();
    const unfinished = position >= this.length ? 'error' : 'entered';
    let order = 0;
    this.forEachStep((node, kind) => {
      if (!marks.has(node)) marks.set(node, {orders: []});
      const mark = marks.get(node);
      if (kind === 'enter') mark.orders.push(++order);
      if (kind !== 'halted') mark.status = kind === 'enter' ? unfinished : kind;
      mark.halted = kind === 'halted';
    }, position);
    return marks;
  }

  // Prolog gives the reason once for a whole branch, and for the siblings after it that share it.
  whySkipped(node, marks) {
    const ticked = other => marks.get(other)?.orders.length > 0;
    if (ticked(node)) return null;
    let branch = node;
    while (branch.depth > 0 && !ticked(branch.parent)) branch = branch.parent;
    const siblings = [...branch.parent.children, ...this.plans], reasons = this.reasons('skipped');
    const first = siblings.slice(0, siblings.indexOf(branch) + 1)
      .findLast(sibling => sibling.parent === branch.parent && reasons.has(sibling));
    return reasons.get(first);
  }
}

class Tick {
  #noteCodes;
  #noteTable;

  constructor({flow, notes, ...fields}, flows, noteTable) {
    Object.assign(this, fields);
    this.flow = flows[flow];
    this.#noteCodes = numbers(notes);
    this.#noteTable = noteTable;
  }

  // All that is not a step. A note's position is the number of steps that came before it.
  get notes() {
    return pairs(this.#noteCodes).map(([position, index]) => {
      const note = this.#noteTable[index];
      return {...note, position, node: this.flow.node(note.node)};
    });
  }

  // Maps each node that has variables to its latest call or answer in the first `position` steps.
  bindings(position) {
    return new Map(this.notes
      .filter(note => note.kind === 'called' && note.position <= position ||
                      note.kind === 'returned' && note.position < position)
      .map(note => [note.node, note]));
  }
}
