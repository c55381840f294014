// What the page shows, and the commands that change it.

const LIVE_TICKS_KEPT = 10000;
const LIVE_TREES_KEPT = 20;

class Viewer {
  index = 0;
  position = Infinity;  // how many steps of the tick are shown
  selected = null;
  mode = 'tick';
  playing = false;
  following = data.live;
  foldSkipped = false;
  folds = new Map();    // whether a node is folded, where the user has said so
  search = new Search('');
  foundNodes = [];
  foundTicks = [];
  #unfolded = new Set();
  #lists = ['blackboard', 'clauses', 'list'].map(id => new RowList($(id)));
  #frame = 0;
  #playTimer = 0;
  #history = {};

  constructor() {
    this.traces = data.recordings.map(recording => new Trace(recording));
    this.camera = new Camera($('tree'), $('scene'), aim =>
      $('follow').setAttribute('aria-pressed', aim === 'tick'));
    this.timeline = new Timeline($('timeline'), index => this.seek(index));
    if (data.live) this.link = new LiveLink(this.traces[0].id, news => this.#receive(news));
    this.open(this.traces.at(-1));
    this.draw();
    this.link?.follow();
  }

  get tick() { return this.trace.ticks[this.index]; }

  get lastIndex() { return Math.max(0, this.trace.ticks.length - 1); }

  get shownMode() { return this.tick ? this.mode : 'tree'; }

  change(settings) {
    Object.assign(this, settings);
    this.#frame ||= requestAnimationFrame(() => this.draw());
  }

  // A replay opens at the tick that broke a specification, if there is one.
  open(trace) {
    this.change({trace, selected: null, folds: new Map()});
    if (this.link) this.seek(this.lastIndex);
    else this.seekNumber(trace.verdicts.find(isViolation)?.number ?? -Infinity);
    this.tree = new TreeView(trace.shapeAt(this.tick).nodes, this.camera);
    this.camera.aim = 'tick';
    this.camera.placed = false;
    this.#ticksChanged();
  }

  seek(index) {
    const isLatest = Boolean(this.link) && this.trace === this.traces.at(-1);
    this.change({index: clamp(index, 0, this.lastIndex), position: Infinity,
                 following: isLatest && index >= this.lastIndex});
  }

  // Goes to that tick, or else to the next that there is, or else to the last.
  seekNumber(number) {
    const {ticks} = this.trace, exact = ticks.findIndex(tick => tick.number === number);
    const index = exact >= 0 ? exact : ticks.findIndex(tick => tick.number > number);
    this.seek(index < 0 ? this.lastIndex : index);
  }

  // Goes to the nearest tick in which the selected node, or the root, did something else.
  seekChange(direction) {
    const statuses = this.#statuses();
    let index = this.index;
    while (index in statuses && statuses[index] === statuses[this.index]) index += direction;
    if (index in statuses) this.seek(index);
  }

  seekFound(direction) {
    const found = direction > 0 ? this.foundTicks : this.foundTicks.toReversed();
    if (found.length) this.seek(found.find(at => (at - this.index) * direction > 0) ?? found[0]);
  }

  stepEvent(direction) {
    if (this.mode === 'profile') return;
    const stops = (this.tick?.flow.length ?? 0) + 1;
    this.showStep((Math.min(this.position, stops - 1) + direction + stops) % stops);
  }

  showStep(position) {
    this.play(false);
    this.change({position, following: false, mode: 'tick'});
  }

  // A counterexample's loop is played round and round, as it is meant.
  play(playing) {
    clearInterval(this.#playTimer);
    this.change({playing});
    if (!playing) return;
    if (this.index === this.lastIndex && !this.link) this.seek(0);
    const rate = Number($('speed').value), stride = Math.ceil(rate / 60);
    this.#playTimer = setInterval(() => {
      const loop = this.trace.ticks.findIndex(tick => tick.loop);
      if (this.index < this.lastIndex) this.seek(this.index + stride);
      else if (loop >= 0) this.seek(loop);
      else this.play(false);
    }, 1000 * stride / rate);
  }

  select(node) {
    for (let above = node?.parent; above; above = above.parent) {
      if (this.folds.get(above)) this.folds.delete(above);
    }
    this.selected = node;
    this.draw();
    if (node) this.camera.reveal(this.tree.standIn(node));
  }

  selectNeighbour(direction) {
    const {visible} = this.tree, at = visible.indexOf(this.selected);
    this.select(visible[clamp(at + direction, 0, visible.length - 1)]);
  }

  find(text) {
    this.search = new Search(text);
    this.foundTicks = this.search.ticks(this.trace.ticks);
    this.draw();
  }

  selectFound(direction) {
    const {foundNodes} = this, at = foundNodes.indexOf(this.selected);
    if (!foundNodes.length) return this.seekFound(direction);
    this.select(direction > 0 ? foundNodes[at + 1] ?? foundNodes[0]
                              : foundNodes[at - 1] ?? foundNodes.at(-1));
  }

  // The camera is let go, since fitting or following would move the node that the user looks at.
  toggleFold(node) {
    if (!node) return;
    this.folds.set(node, !this.#isFolded(node));
    this.camera.aim = null;
    this.change({});
  }

  toggleFoldSkipped() {
    if (this.selected) this.camera.aim = null;
    this.change({foldSkipped: !this.foldSkipped,
                 folds: new Map([...this.folds].filter(([, isFolded]) => isFolded))});
  }

  turn() {
    this.tree.sideways = !this.tree.sideways;
    this.camera.aim ??= 'tree';
    this.change({});
  }

  toggleFollow() {
    this.camera.aim = this.camera.aim === 'tick' ? null : 'tick';
    this.change({});
  }

  togglePorts() {
    this.tree.showPorts(!this.tree.ports);
    this.change({});
  }

  command(name) {
    this.link?.send(name);
    this.seek(this.lastIndex);
  }

  #receive({recording, batch, revision}) {
    if (recording) this.#addTrace(new Trace(recording));
    const latest = this.traces.at(-1), isShown = latest === this.trace;
    if (batch) latest.append(batch);
    if (revision) latest.revise(revision);
    // While the user looks at the past, it is kept for longer.
    const dropped = latest.trim(LIVE_TICKS_KEPT * (isShown && !this.following ? 10 : 1));
    if (isShown && (batch?.ticks.length || revision)) {
      this.index = this.following ? this.lastIndex : Math.max(0, this.index - dropped);
      this.#ticksChanged();
    }
    this.change({});
  }

  #addTrace(trace) {
    const kept = this.traces.filter(earlier => earlier.ticks.length).slice(1 - LIVE_TREES_KEPT);
    this.traces = [...kept, trace];
    if (this.following || !kept.includes(this.trace)) this.open(trace);
  }

  #ticksChanged() {
    this.#history = {};
    this.foundTicks = this.search.ticks(this.trace.ticks);
  }

  #statuses() {
    if (this.#history.node !== this.selected) {
      const statuses = this.selected ? this.trace.history(this.selected)
                                     : this.trace.ticks.map(tick => tick.status);
      this.#history = {node: this.selected, statuses};
    }
    return this.#history.statuses;
  }

  #isFolded(node) {
    if (this.folds.has(node)) return this.folds.get(node);
    return this.foldSkipped && this.shownMode === 'tick' && !this.#unfolded.has(node);
  }

  // What "Fold skipped" leaves open: the nodes of this tick, and the way to them and the selection.
  #findUnfolded({allMarks}) {
    this.#unfolded = new Set();
    for (let node of [...allMarks.keys(), this.selected?.parent]) {
      for (; node && !this.#unfolded.has(node); node = node.parent) this.#unfolded.add(node);
    }
  }

  draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const view = this.view = new View(this.trace, this.index, this.position, this.view);
    this.foundNodes = this.search.nodes(view.shape.nodes);
    drawControls(this);  // first, since a notice takes room from the tree
    this.#drawTree(view);
    this.timeline.draw(this.trace, this.#statuses(), this.index, this.foundTicks,
                       this.selected?.label ?? 'Root');
    this.#drawPanels(view);
  }

  #drawTree(view) {
    const {selected, shownMode, tree, camera} = this, found = new Set(this.foundNodes);
    const {halted, skipped} = shownMode === 'tick' ? view.reasons(selected) : {};
    const decider = halted?.decider ?? skipped?.decider;
    const ring = node => node === selected ? 'selected'
      : node === decider ? 'decider' : found.has(node) ? 'found' : '';
    this.#findUnfolded(view);
    tree.draw(view.shape, node => ({...view.look(shownMode, node), ring: ring(node)}),
              node => this.#isFolded(node), selected);
    if (camera.aim !== 'tick') return;
    camera.follow(tree.visible.filter(node => view.allMarks.has(node)), tree.standIn(view.focus));
  }

  #drawPanels(view) {
    const [blackboard, clauses, list] = this.#lists, isProfile = this.shownMode === 'profile';
    update($('node'), ...nodePanel(view, this.selected));
    update($('list-title'), isProfile ? 'Visits and own time' : 'This tick');
    $('clauses').parentNode.hidden = !this.trace.hasFacts;
    $('blackboard').parentNode.hidden = this.trace.hasFacts && !this.trace.keys.size;
    showBlackboard(blackboard, view);
    showFacts(clauses, view);
    if (!view.tick) list.show([hint('No ticks yet.')], []);
    else if (isProfile) showProfile(list, view);
    else showTick(list, view, this.search);
  }
}
