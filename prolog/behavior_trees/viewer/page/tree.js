// The drawing of the tree. Nodes are built once; a tick only changes their paint and their tags.

const FACE = 'system-ui, "Segoe UI", Helvetica, Arial, sans-serif';
const ROW_STYLES = {
  name: {font: `italic 600 12px ${FACE}`, height: 16},
  symbol: {font: `600 21px "DejaVu Sans", ${FACE}`, height: 22},
  title: {font: `600 13.5px ${FACE}`, height: 17},
  note: {font: `11.5px ${FACE}`, height: 14.5},
  port: {font: `11.5px ${FACE}`, height: 14.5},
  tag: {font: `700 10.5px ${FACE}`},
};

const READABLE_SCALE = 0.7;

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

class TreeView {
  sideways = false;
  #arrangement = null;

  constructor(nodes, camera) {
    Object.assign(this, {nodes, camera});
    const fit = sideways => camera.scaleToFit(layOut(nodes.slice(1), sideways));
    this.hasPorts = nodes.some(node => node.rows?.some(([style]) => style === 'port'));
    this.showPorts(true);
    if (this.hasPorts && Math.max(fit(true), fit(false)) < READABLE_SCALE) this.showPorts(false);
    this.sideways = fit(true) > 1.25 * fit(false);
    this.overflows = fit(this.sideways) < READABLE_SCALE / 2;
  }

  showPorts(ports) {
    this.ports = ports;
    this.#arrangement = null;
    for (const node of this.nodes.slice(1)) {
      buildNode(node, node.rows.filter(([style]) => ports || style !== 'port'));
    }
  }

  // look(node) gives {paint, order, status, heat, ring}; isFolded(node) hides its children.
  draw(look, isFolded) {
    this.#arrange(isFolded);
    const edges = new Map([['plain', '']]);
    for (const node of this.visible) {
      const {paint, order = '', status = '', heat = 0, ring = ''} = look(node);
      const corner = node.class === 'condition' ? 0.42 : 0.5;
      const key = [paint, heat, ring].join();
      if (key !== node.painted) {
        node.painted = key;
        node.element.dataset.paint = paint;
        node.element.setAttribute('class', `node ${ring}`);
        node.element.style.setProperty('--heat', `${heat}%`);
      }
      node.tags.order.set(order, node.width * corner - 2, -node.height * corner);
      node.tags.status.set(status, 0, node.height / 2 + 1);
      const layer = order && paint !== 'visits' ? paint : 'plain';
      edges.set(layer, (edges.get(layer) ?? '') + node.edge);
    }
    $('edges').replaceChildren(...[...edges].map(([layer, d]) =>
      svg('path', layer === 'plain' ? {d, class: layer} : {d, 'data-paint': layer})));
  }

  #arrange(isFolded) {
    const visible = [];
    for (let id = 1; id < this.nodes.length;) {
      const node = this.nodes[id];
      node.closed = node.size > 1 && isFolded(node);
      visible.push(node);
      id += node.closed ? node.size : 1;
    }
    const arrangement = [this.sideways, ...visible.map(node => node.id)].join();
    if (arrangement === this.#arrangement) return;
    this.#arrangement = arrangement;
    this.visible = visible;
    this.camera.show(layOut(visible, this.sideways));
    const group = new DocumentFragment();
    for (const node of visible) {
      node.element.setAttribute('transform', `translate(${node.x} ${node.y})`);
      node.edge = node.parent ? edgePath(this.nodes[node.parent], node, this.sideways) : '';
      node.tags.folded.set(node.closed ? `+${node.size - 1}` : '',
        ...this.sideways ? [node.width / 2 + 20, 4] : [0, node.height / 2 + 21]);
      group.append(node.element);
    }
    $('nodes').replaceChildren(group);
  }
}

function buildNode(node, shown) {
  const width = Math.max(...shown.map(([style, text]) => textWidth(style, text)));
  const height = shown.reduce((sum, [style]) => sum + ROW_STYLES[style].height, 0);
  const oval = node.class === 'condition';
  node.width = Math.max(oval ? 96 : 84, oval ? width * 1.2 + 22 : width + 26);
  node.height = Math.max(44, oval ? height * 1.5 + 14 : height + 22);
  const outline = (kind, margin) => {
    const w = node.width / 2 + margin, h = node.height / 2 + margin;
    return oval ? svg('ellipse', {class: kind, rx: w, ry: h})
                : svg('rect', {class: kind, x: -w, y: -h, width: 2 * w, height: 2 * h,
                               rx: (node.class === 'action' ? 0 : 12) + margin});
  };
  let top = -height / 2 - 1;
  const rows = shown.map(([style, text]) => {
    const row = svg('text', {class: style, y: top + ROW_STYLES[style].height / 2}, text);
    row.style.font = ROW_STYLES[style].font;
    top += ROW_STYLES[style].height;
    return row;
  });
  node.element = svg('g', {'data-node': node.id}, svg('title', {}, node.text),
                     outline('halo', 5), outline('shape', 0), ...rows);
  node.painted = null;
  node.tags = Object.fromEntries(
    ['order', 'status', 'folded'].map(kind => [kind, new Tag(kind, node.element)]));
}
