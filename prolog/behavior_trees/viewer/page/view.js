// All that the drawing and the panels need to know of one moment: a step of a tick of a trace.

const isWithin = (node, top) =>
  node === top || node.depth > top.depth && isWithin(node.parent, top);

class View {
  notes = [];
  marks = new Map();     // of the steps that are shown
  allMarks = new Map();  // of the whole tick
  bindings = new Map();

  constructor(trace, index, position, previous) {
    const tick = trace.ticks[index];
    Object.assign(this, {trace, tick, shape: trace.shapeAt(tick), isLive: data.live});
    this.position = Math.min(position, tick?.flow.length ?? 0);
    this.hasMoved = tick !== previous?.tick || this.position !== previous?.position;
    if (!tick) return;
    this.notes = tick.notes;
    this.allMarks = tick.flow.marks();
    this.marks = position < tick.flow.length ? tick.flow.marks(position) : this.allMarks;
    this.bindings = tick.bindings(this.position);
    this.state = trace.stateAt(index, this.position);
  }

  // Why a node was skipped and why it was halted, each as {decider, text} if it is known. A halt
  // also has `after`: what another child of the decider had just returned.
  reasons(node) {
    if (!this.tick || !node || !this.shape.nodes.includes(node)) return {};
    const {flow} = this.tick;
    const why = flow.reasons('halted').get(node);
    let halted = null, after = null;
    flow.forEachStep((other, kind) => {
      if (kind === 'halted' && other === node && why) halted = {...why, after};
      else if (other === why?.decider) after = null;
      else if (other.parent === why?.decider && kind !== 'halted') {
        after = kind === 'enter' || kind === 'error' || isWithin(node, other)
          ? null : {node: other, status: kind};
      }
    }, this.position);
    return {skipped: flow.whySkipped(node, this.allMarks), halted};
  }

  // The node that raised, or else the one that was entered last.
  get focus() {
    let last = this.shape.root;
    this.tick?.flow.forEachStep((node, kind) => {
      if (kind === 'enter' || kind === 'error') last = node;
    }, this.position);
    return last;
  }

  // How a node is painted and tagged.
  look(mode, node) {
    if (mode === 'tree') return {paint: node.class};
    if (mode === 'profile') {
      const visits = node.totals.enter;
      if (!visits) return {paint: 'skipped', status: isPartial(this.trace) ? 'not seen' : 'never'};
      const heat = Math.round(100 * Math.sqrt(Math.min(1, visits / this.trace.seen)));
      return {paint: 'visits', heat, status: `${count(visits)} ×`};
    }
    const mark = this.marks.get(node);
    if (!mark) return {paint: this.allMarks.has(node) ? 'later' : 'skipped'};
    const {orders} = mark;
    return {paint: mark.status ?? 'halted', status: markText(mark), call: this.bindings.get(node),
            order: orders.length > 3 ? `${orders[0]} ×${orders.length}` : orders.join(',')};
  }
}
