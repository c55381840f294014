// A tree and the ticks of it that the page holds.

// A copy of the state every so many ticks bounds the work of a jump.
const CHECKPOINT_SPACING = 200;

const isStartNote = ({kind}) => kind === 'value' || kind === 'fact';

class Trace {
  nodes = [{id: 0, depth: -1, children: []}];  // a node's index is its id; plans' nodes come last
  ticks = [];
  verdicts = [];
  assumptions = new Set();
  seen = 0;    // ticks counted in the nodes' totals, of which the oldest may have been dropped
  missed = 0;  // ticks before and between those
  truncated = false;
  hasFacts = false;
  #source;
  #batches = [];
  #plans = new Map();
  #state = null;
  #unrevised = null;

  constructor(recording) {
    const {id, name, nodes, keys, batches, revision} = recording;
    Object.assign(this, {id, name, keys: new Set(keys)});
    this.#source = {...recording, batches: [], revision: null};
    [this.root] = this.#addNodes(this.nodes[0], nodes);
    batches.forEach(batch => this.append(batch));
    if (revision) this.revise(revision);
  }

  // What the constructor would need to make this trace again.
  toJSON() { return {...this.#source, batches: this.#batches}; }

  // A plan that comes again is the same nodes, so that they keep their totals and their selection.
  planNodes(caller, descriptions) {
    const key = JSON.stringify([caller.id, descriptions]);
    if (!this.#plans.has(key)) this.#plans.set(key, this.#addNodes(caller, descriptions));
    return this.#plans.get(key);
  }

  #addNodes(above, descriptions) {
    const added = [];
    for (const description of descriptions) {
      const parent = added[description.parent - 1] ?? above;
      const totals = Object.fromEntries([...STEPS, 'spent', 'spentBelow'].map(name => [name, 0]));
      const node = {...description, id: this.nodes.length, parent, depth: parent.depth + 1,
                    inPlan: above.id > 0, children: [], totals};
      if (parent !== above) parent.children.push(node);
      added.push(node);
      this.nodes.push(node);
    }
    return added;
  }

  #read(batch) {
    const flows = batch.flows.map(flow => new Flow(flow, this));
    const notes = batch.notes.map(readNote);
    return {flows, ticks: batch.ticks.map(tick => new Tick(tick, flows, notes))};
  }

  append(batch) {
    if (!batch.ticks.length) return;
    if (this.#unrevised) this.ticks[this.ticks.length - 1] = this.#unrevised;
    this.#unrevised = this.#source.revision = null;
    this.#batches.push(batch);
    const {flows, ticks} = this.#read(batch), uses = new Map();
    for (const tick of ticks) {
      uses.set(tick.flow, (uses.get(tick.flow) ?? 0) + 1);
      this.#add(tick);
    }
    uses.forEach((times, flow) => flow.forEachStep((node, kind) => node.totals[kind] += times));
    for (const [flow, times] of batch.spent) {
      for (const [id, nanoseconds] of pairs(numbers(times, Float64Array))) {
        const {totals, parent} = flows[flow]?.node(id) ?? this.nodes[id];
        totals.spent += nanoseconds;
        if (parent.totals) parent.totals.spentBelow += nanoseconds;
      }
    }
  }

  #add(tick) {
    const {notes} = tick;
    const skipped = tick.number - (this.ticks.at(-1)?.number ?? 0) - 1;
    const hasStart = tick.number === 1 || notes.some(isStartNote);
    const beginsSeries = hasStart || skipped !== 0 || !this.#state;
    if (beginsSeries) this.#state = new State(new Series(hasStart));
    if (beginsSeries || this.seen % CHECKPOINT_SPACING === 0) tick.checkpoint = this.#state.copy();
    for (const note of notes) {
      this.#state.apply(note);
      this.#survey(note, tick);
    }
    tick.missedBefore = Math.max(0, skipped);
    this.missed += tick.missedBefore;
    this.seen++;
    this.truncated ||= Boolean(tick.truncated);
    this.ticks.push(tick);
  }

  #survey(note, {number}) {
    const {kind, node} = note;
    if (kind === 'value' || kind === 'changed') this.keys.add(note.key);
    else if (kind === 'verdict') this.verdicts.push({...note, number});
    else if (kind === 'assumed') this.assumptions.add(note.what);
    else if (kind === 'fact' || kind === 'asserted' || kind === 'retracted') this.hasFacts = true;
    else if (note.rows && note.text.length > (node.longest?.text.length ?? 0)) node.longest = note;
  }

  // Shows the last tick with the halts that came after it, until the next tick opens with them.
  revise(batch) {
    const [tick] = this.#read(batch).ticks, last = this.ticks.at(-1);
    if (tick.number !== last?.number) return;
    this.#unrevised ??= last;
    this.#source.revision = batch;
    const {checkpoint, missedBefore} = last;
    this.ticks[this.ticks.length - 1] = Object.assign(tick, {checkpoint, missedBefore});
  }

  // Forgets old ticks, keeping at least `keep`, and returns how many went.
  trim(keep) {
    let first = Math.max(0, this.ticks.length - keep);
    while (first > 0 && !this.ticks[first].checkpoint) first--;
    const dropped = this.ticks.splice(0, first).length;
    while (this.#batches[0]?.ticks.at(-1).number < this.ticks[0]?.number) this.#batches.shift();
    if (dropped) this.#forgetUnusedPlans();
    return dropped;
  }

  // An agent may make a new plan in every tick, for as long as the page is open.
  #forgetUnusedPlans() {
    const used = new Set(this.ticks.flatMap(tick => tick.flow.plans));
    for (const [key, nodes] of this.#plans) {
      if (used.has(nodes[0])) continue;
      this.#plans.delete(key);
      for (const {id} of nodes) delete this.nodes[id];
    }
  }

  // The state after `position` steps of a tick.
  stateAt(index, position) {
    let from = index;
    while (!this.ticks[from].checkpoint) from--;
    const state = this.ticks[from].checkpoint.copy();
    const earlier = this.ticks.slice(from, index).flatMap(tick => tick.notes);
    const own = this.ticks[index].notes.filter(note => note.position <= position);
    for (const note of [...earlier, ...own]) state.apply(note);
    return state;
  }

  // What one node did in every tick. Ticks share flows, so each flow is read once.
  history(node) {
    const known = new Map();
    return this.ticks.map(({flow}) => {
      if (!known.has(flow)) {
        known.set(flow, 'skipped');
        flow.forEachStep((other, kind) => other === node && known.set(flow, kind));
      }
      return known.get(flow);
    });
  }

  // The tree with the plans of one tick under the nodes that call them.
  shapeAt(tick) {
    const plans = tick?.flow.plans ?? [];
    const children = node => [...node.children, ...plans.filter(plan => plan.parent === node)];
    const below = (top, isClosed = () => false) => {
      const found = [];
      for (const waiting = [top]; waiting.length;) {
        const node = waiting.pop();
        found.push(node);
        if (!isClosed(node)) children(node).reverse().forEach(child => waiting.push(child));
      }
      return found;
    };
    return {root: this.root, children, below, nodes: below(this.root)};
  }
}
