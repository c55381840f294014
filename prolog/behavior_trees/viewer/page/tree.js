// The drawing of the tree. A node is built once; a tick changes its paint, its tags and its text.

const FACE = 'system-ui, "Segoe UI", Helvetica, Arial, sans-serif';
const ROW_STYLES = {
  name: {font: `italic 600 12px ${FACE}`, height: 16},
  symbol: {font: `600 21px "DejaVu Sans", ${FACE}`, height: 22},
  title: {font: `600 13.5px ${FACE}`, height: 17},
  note: {font: `11.5px ${FACE}`, height: 14.5},
  port: {font: `11.5px ${FACE}`, height: 14.5},
  tag: {font: `700 10.5px ${FACE}`},
};

const ruler = html('canvas').getContext('2d');

function textWidth(style, text) {
  ruler.font = ROW_STYLES[style].font;
  return ruler.measureText(text).width;
}

// A small pill on a node's border. It is absent while it has no text.
class Tag {
  #text = '';

  constructor(kind, parent) {
    Object.assign(this, {kind, parent});
  }

  set(text, x, y) {
    if (text === this.#text && x === this.x && y === this.y) return;
    Object.assign(this, {x, y});
    this.#text = text;
    this.element?.remove();
    if (!text) return;
    const width = Math.max(18, textWidth('tag', text) + 12);
    this.element = svg('g', {class: `tag ${this.kind}`, transform: `translate(${x} ${y})`},
      svg('rect', {x: -width / 2, y: -9, width, height: 18, rx: 9}), svg('text', {}, text));
    this.parent.append(this.element);
  }
}

// The drawing of one node. It never shrinks, so the layout stays still while bindings come and go.
class Box {
  width = 0;
  height = 0;
  #rows = null;
  #painted = '';

  constructor(node, ports) {
    Object.assign(this, {node, ports, isOval: node.class === 'condition'});
    const outline = kind => svg(this.isOval ? 'ellipse' : 'rect', {class: kind});
    this.outlines = [outline('halo'), outline('shape')];
    this.text = svg('g', {class: 'words'});
    this.element = svg('g', {'data-node': node.id}, svg('title', {}, node.text), ...this.outlines,
                       this.text);
    this.tags = Object.fromEntries(
      ['order', 'status', 'folded'].map(kind => [kind, new Tag(kind, this.element)]));
    if (node.longest) this.#makeRoom(this.#shown(node.longest));
    this.write(null);
  }

  #shown(call) {
    const names = this.node.rows.filter(([style]) => style === 'name');
    const rows = call ? [...names, ...call.rows] : this.node.rows;
    return rows.filter(([style]) => this.ports || style !== 'port');
  }

  // Writes the node as it was called, or as it stands in the tree.
  write(call) {
    if ((call?.rows ?? this.node.rows) === this.#rows) return;
    this.#rows = call?.rows ?? this.node.rows;
    const shown = this.#shown(call);
    let top = -this.#makeRoom(shown) / 2 - 1;
    this.text.replaceChildren(...shown.map(([style, text]) => {
      const row = svg('text', {class: style, y: top + ROW_STYLES[style].height / 2}, text);
      row.style.font = ROW_STYLES[style].font;
      top += ROW_STYLES[style].height;
      return row;
    }));
  }

  // Returns the height of the text.
  #makeRoom(shown) {
    const {isOval} = this;
    const width = Math.max(...shown.map(([style, text]) => textWidth(style, text)));
    const height = shown.reduce((sum, [style]) => sum + ROW_STYLES[style].height, 0);
    this.width = Math.max(this.width, isOval ? 96 : 84, isOval ? width * 1.2 + 22 : width + 26);
    this.height = Math.max(this.height, 44, isOval ? height * 1.5 + 14 : height + 22);
    Object.assign(this.node, {width: this.width, height: this.height});
    [5, 0].forEach((margin, index) => {
      const w = this.width / 2 + margin, h = this.height / 2 + margin;
      filled(this.outlines[index],
             isOval ? {rx: w, ry: h} : {x: -w, y: -h, width: 2 * w, height: 2 * h,
                                        rx: (this.node.class === 'action' ? 0 : 12) + margin}, []);
    });
    return height;
  }

  paint({paint, order = '', status = '', heat = 0, ring = ''}) {
    const key = [paint, heat, ring].join(), corner = this.isOval ? 0.42 : 0.5;
    if (key !== this.#painted) {
      this.#painted = key;
      filled(this.element, {'data-paint': paint, class: `node ${ring}`}, []);
      this.element.style.setProperty('--heat', `${heat}%`);
    }
    this.tags.order.set(order, this.width * corner - 2, -this.height * corner);
    this.tags.status.set(status, 0, this.height / 2 + 1);
  }
}

class TreeView {
  sideways = false;
  visible = [];
  #boxes;
  #arrangement;

  constructor(nodes, camera) {
    this.camera = camera;
    const fit = sideways => {
      nodes.forEach(node => this.#box(node));
      return camera.scaleToFit(layOut(nodes, sideways));
    };
    this.hasPorts = nodes.some(node => node.rows.some(([style]) => style === 'port'));
    this.showPorts(true);
    if (this.hasPorts && Math.max(fit(true), fit(false)) < READABLE_SCALE) this.showPorts(false);
    this.sideways = fit(true) > 1.25 * fit(false);
  }

  showPorts(ports) {
    this.ports = ports;
    this.#boxes = new WeakMap();
    this.#arrangement = null;
  }

  #box(node) {
    if (!this.#boxes.has(node)) this.#boxes.set(node, new Box(node, this.ports));
    return this.#boxes.get(node);
  }

  // The node itself, or the folded node that hides it.
  standIn(node) {
    while (node.depth > 0 && !this.visible.includes(node)) node = node.parent;
    return node;
  }

  // look(node) gives {paint, order, status, heat, ring, call}; isFolded(node) hides its children.
  draw(shape, look, isFolded, selected) {
    const visible = shape.below(shape.root, isFolded), looks = visible.map(look);
    visible.forEach((node, index) => this.#box(node).write(looks[index].call));
    this.#arrange(visible, selected);
    const edges = new Map([['plain', '']]);
    visible.forEach((node, index) => {
      const box = this.#box(node), {paint, order} = looks[index];
      const hidden = isFolded(node) ? shape.below(node).length - 1 : 0;
      box.paint(looks[index]);
      box.tags.folded.set(hidden ? `+${hidden}` : '',
        ...this.sideways ? [node.width / 2 + 20, 4] : [0, node.height / 2 + 21]);
      const layer = order ? paint : 'plain';
      edges.set(layer, (edges.get(layer) ?? '') + node.edge);
    });
    $('edges').replaceChildren(...[...edges].map(([layer, d]) =>
      svg('path', layer === 'plain' ? {d, class: layer} : {d, 'data-paint': layer})));
  }

  // The selected node stays where it is on the screen, or else the one in the middle.
  #arrange(visible, selected) {
    const arrangement = [this.sideways, ...visible.flatMap(n => [n.id, n.width, n.height])].join();
    if (arrangement === this.#arrangement) return;
    const {camera} = this;
    const anchor = this.visible.includes(selected) && camera.sees(selected) ? selected
      : this.visible.length ? camera.mostCentral(this.visible) : null;
    const from = {x: anchor?.x, y: anchor?.y};
    this.#arrangement = arrangement;
    this.visible = visible;
    const bounds = layOut(visible, this.sideways);
    if (anchor) camera.moveWith(from, this.standIn(anchor));
    camera.show(bounds);
    const group = new DocumentFragment();
    for (const node of visible) {
      const {element} = this.#box(node);
      element.setAttribute('transform', `translate(${node.x} ${node.y})`);
      node.edge = node.depth ? edgePath(node.parent, node, this.sideways) : '';
      group.append(element);
    }
    $('nodes').replaceChildren(group);
  }
}
