// What the page shows, and the commands that change it.

const LIVE_TICKS_KEPT = 10000;
const LINK_PAINTS = {connecting: 'skipped', live: 'success', paused: 'running', ended: 'skipped'};

// Index 0 stands for "no node", so that a node's index is its id.
function linkNodes(descriptions) {
  const nodes = [{depth: -1}, ...descriptions]
    .map((node, id) => ({...node, id, children: [], size: 1}));
  for (const node of nodes.slice(1)) {
    node.depth = nodes[node.parent].depth + 1;
    nodes[node.parent].children.push(node.id);
  }
  for (const node of nodes.slice(1).reverse()) nodes[node.parent].size += node.size;
  return nodes;
}

function orderText(orders) {
  return orders.length > 3 ? `${orders[0]} ×${orders.length}` : orders.join(',');
}

class Viewer {
  index = 0;
  position = Infinity;  // how many steps of the tick are shown
  selected = 0;
  mode = 'tick';
  playing = false;
  foldSkipped = false;
  folded = new Set();
  found = new Set();
  #frame = 0;
  #playTimer = 0;
  #history = {};

  constructor(data) {
    this.nodes = linkNodes(data.nodes);
    this.trace = new Trace(this.nodes);
    this.trace.append(data.batch);
    this.camera = new Camera($('tree'), $('scene'), aim =>
      $('follow').setAttribute('aria-pressed', aim === 'tick'));
    this.tree = new TreeView(this.nodes, this.camera);
    this.timeline = new Timeline($('timeline'), index => this.seek(index));
    this.following = data.live;
    if (data.live) {
      this.link = new LiveLink(batch => this.#receive(batch));
      this.link.follow();
    }
    if (this.tree.overflows) this.camera.aim = 'tick';
    $('name').textContent = data.name;
    $('ports').hidden = !this.tree.hasPorts;
    this.draw();
  }

  get tick() { return this.trace.ticks[this.index]; }

  get lastIndex() { return Math.max(0, this.trace.ticks.length - 1); }

  change(settings) {
    Object.assign(this, settings);
    this.#frame ||= requestAnimationFrame(() => this.draw());
  }

  seek(index) {
    this.change({index: clamp(index, 0, this.lastIndex), position: Infinity,
                 following: Boolean(this.link) && index >= this.lastIndex});
  }

  seekNumber(number) {
    const index = this.trace.ticks.findIndex(tick => tick.number >= number);
    this.seek(index < 0 ? this.lastIndex : index);
  }

  // Goes to the nearest tick in which the selected node, or the root, did something else.
  seekChange(direction) {
    const statuses = this.#statuses();
    let index = this.index;
    while (index in statuses && statuses[index] === statuses[this.index]) index += direction;
    if (index in statuses) this.seek(index);
  }

  stepEvent(direction) {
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

  select(id) {
    for (let up = this.nodes[id].parent; up; up = this.nodes[up].parent) this.folded.delete(up);
    this.selected = id;
    this.draw();
    if (id) this.camera.reveal(this.nodes[id]);
  }

  selectNeighbour(direction) {
    const {visible} = this.tree, at = visible.indexOf(this.nodes[this.selected]);
    this.select(visible[clamp(at + direction, 0, visible.length - 1)].id);
  }

  search(text) {
    const words = text.toLowerCase();
    const matches = node => `${node.label}\n${node.text}`.toLowerCase().includes(words);
    this.change({found: new Set(text ? this.nodes.slice(1).filter(matches).map(n => n.id) : [])});
  }

  selectNextFound() {
    const found = [...this.found];
    this.select(found.find(id => id > this.selected) ?? found[0] ?? this.selected);
  }

  toggleFold(id) {
    if (!this.folded.delete(id)) this.folded.add(id);
    this.change({});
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

  #receive(batch) {
    if (batch?.ticks.length) {
      this.trace.append(batch);
      // While the user looks at the past, it is kept for longer.
      const dropped = this.trace.trim(LIVE_TICKS_KEPT * (this.following ? 1 : 10));
      this.index = this.following ? this.lastIndex : Math.max(0, this.index - dropped);
      this.#history = {};
    }
    this.change({});
  }

  #statuses() {
    if (this.#history.id !== this.selected) {
      const statuses = this.selected ? this.trace.history(this.selected)
                                     : this.trace.ticks.map(tick => tick.status);
      this.#history = {id: this.selected, statuses};
    }
    return this.#history.statuses;
  }

  draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const {tick, nodes, selected} = this;
    const mode = tick ? this.mode : 'tree';
    const position = Math.min(this.position, tick?.flow.length ?? 0);
    const whole = tick ? marksOf(tick, Infinity) : new Map();
    const marks = position < tick?.flow.length ? marksOf(tick, position) : whole;
    const why = tick && selected && !whole.get(selected)?.orders.length
      ? whySkipped(nodes, tick, whole, selected) : null;
    const ring = ({id}) => id === selected ? 'selected'
      : mode === 'tick' && id === why?.id ? 'decider' : this.found.has(id) ? 'found' : '';
    const holdsSelection = node => node.id < selected && selected < node.id + node.size;
    this.tree.draw(
      node => ({...this.#look(mode, node, marks.get(node.id)), ring: ring(node)}),
      node => this.folded.has(node.id) ||
              this.foldSkipped && mode === 'tick' && !whole.has(node.id) && !holdsSelection(node));
    if (this.camera.aim === 'tick') this.camera.follow(this.#lastEntered(position));
    this.timeline.draw(this.trace.ticks, this.#statuses(), this.index,
                       selected ? nodes[selected].label : 'Root');
    $('node').replaceChildren(
      ...nodePanel(this.trace, selected && nodes[selected], tick, marks.get(selected), why));
    $('blackboard').replaceChildren(
      ...blackboardPanel(tick ? this.trace.blackboard(this.index, position) : []));
    $('list-title').textContent = mode === 'profile' ? 'Visits and own time' : 'This tick';
    $('list').replaceChildren(...!tick ? [hint('No ticks yet.')]
      : mode === 'profile' ? profilePanel(this.trace) : eventsPanel(nodes, tick, position));
    $('list').querySelector('.current')?.scrollIntoView({block: 'nearest'});
    this.#drawControls(mode);
  }

  #lastEntered(position) {
    const code = this.tick?.flow.subarray(0, position).findLast(c => stepKind(c) === 'enter');
    const id = code ? stepNode(code) : 1;
    return this.tree.visible.findLast(node => node.id <= id);
  }

  #look(mode, node, mark) {
    if (mode === 'tree') return {paint: node.class};
    if (mode === 'profile') {
      const visits = this.trace.totals[node.id].enter;
      if (!visits) return {paint: 'skipped', status: 'never'};
      const heat = Math.round(100 * Math.sqrt(Math.min(1, visits / this.trace.totals[1].enter)));
      return {paint: 'visits', heat, status: `${count(visits)} ×`};
    }
    if (!mark) return {paint: 'skipped'};
    return {paint: mark.status ?? 'halted', order: orderText(mark.orders), status: markText(mark)};
  }

  #drawControls(mode) {
    const {tick, link} = this, before = this.trace.ticks[this.index - 1];
    const press = (button, pressed) => button.setAttribute('aria-pressed', pressed);
    document.querySelectorAll('[data-mode]').forEach(b => press(b, b.dataset.mode === mode));
    press($('play'), this.playing);
    press($('fold'), this.foldSkipped);
    press($('ports'), this.tree.ports);
    press($('end'), this.following);
    $('search').classList.toggle('missing', $('search').value !== '' && !this.found.size);
    if (document.activeElement !== $('number')) $('number').value = tick?.number ?? '';
    $('result').replaceChildren(tick ? chip(tick.status) : '');
    const missed = tick?.number - before?.number - 1;
    $('facts').textContent = [
      tick?.loop && '↻ the loop starts here',
      tick?.truncated && 'too long to record in full',
      missed > 0 && `after a gap of ${count(missed)}`,
      tick?.time !== undefined && `clock ${Number(tick.time.toFixed(3))} s`,
      tick?.took !== undefined && `took ${duration(tick.took)}`,
    ].filter(Boolean).join(' · ');
    if (!link) return;
    $('link').hidden = $('controls').hidden = false;
    if ($('link').textContent !== link.state) {
      $('link').textContent = link.state;
      $('link').dataset.paint = LINK_PAINTS[link.state];
      $('pause').textContent = link.state === 'paused' ? 'Resume agent' : 'Pause agent';
      $('pause').disabled = $('step').disabled = link.state === 'ended';
    }
  }
}
