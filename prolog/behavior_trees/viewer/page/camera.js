// Pan and zoom. The camera aims at the whole tree or at where the tick is, until the user moves it.

const READABLE_SCALE = 0.7;
const CLOSE_SCALE = 0.85;

class Camera {
  x = 0;
  y = 0;
  scale = 1;
  placed = false;
  dragged = false;
  #aim = 'tree';  // or 'tick', or null
  #pointers = new Map();

  constructor(frame, scene, onAim) {
    Object.assign(this, {frame, scene, onAim});
    frame.addEventListener('wheel', event => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.0018)), ...this.#inFrame(event));
    }, {passive: false});
    frame.addEventListener('pointerdown', event => {
      if (event.button === 0) this.#pointers.set(event.pointerId, this.#inFrame(event));
      this.dragged = false;
    });
    addEventListener('pointermove', event => this.#drag(event));
    for (const type of ['pointerup', 'pointercancel']) {
      addEventListener(type, event => this.#pointers.delete(event.pointerId));
    }
  }

  get aim() { return this.#aim; }

  set aim(aim) { this.onAim(this.#aim = aim); }

  show(bounds) {
    this.bounds = bounds;
    if (this.aim === 'tree' && bounds) this.fit();
  }

  scaleToFit({left, top, right, bottom}) {
    return clamp(Math.min((this.frame.clientWidth - 64) / (right - left),
                          (this.frame.clientHeight - 56) / (bottom - top)), 0.002, 1.35);
  }

  fit() {
    const {left, top, right, bottom} = this.bounds;
    this.scale = this.scaleToFit(this.bounds);
    this.#centre((left + right) / 2, (top + bottom) / 2);
    this.aim = 'tree';
  }

  sees(node) {
    const x = this.x + node.x * this.scale, y = this.y + node.y * this.scale;
    const inside = (at, size, room) => Math.abs(at - room / 2) < (room - size * this.scale) / 2;
    return inside(x, node.width, this.frame.clientWidth) &&
           inside(y, node.height, this.frame.clientHeight);
  }

  mostCentral(nodes) {
    const x = (this.frame.clientWidth / 2 - this.x) / this.scale;
    const y = (this.frame.clientHeight / 2 - this.y) / this.scale;
    const distance = node => Math.hypot(node.x - x, node.y - y);
    return nodes.reduce((best, node) => distance(node) < distance(best) ? node : best);
  }

  // Moves with a node that has been laid out anew, so that it stays where it is on the screen.
  moveWith(from, to) {
    const {aim} = this;
    this.pan((from.x - to.x) * this.scale, (from.y - to.y) * this.scale);
    this.aim = aim;
  }

  // Brings a node into view, large enough to read.
  reveal(node) {
    if (this.#showsWell([node])) return;
    this.scale = Math.max(this.scale, CLOSE_SCALE);
    this.#approach(node.x, node.y);
  }

  #approach(x, y) {
    const {left, top, right, bottom} = this.bounds;
    const towards = (at, low, high, pixels) => {  // shows as little empty space as it can
      const half = (pixels / 2 - 24) / this.scale;
      return high - low < 2 * half ? (low + high) / 2 : clamp(at, low + half, high - half);
    };
    this.#centre(towards(x, left, right, this.frame.clientWidth),
                 towards(y, top, bottom, this.frame.clientHeight));
  }

  // Shows as much as can be read: the whole tree, the nodes of the tick, or the one in focus.
  follow(nodes, focus) {
    const box = boundsOf(nodes);
    if (this.scaleToFit(this.bounds) >= READABLE_SCALE) {
      this.fit();
    } else if (!nodes.length || this.scaleToFit(box) < READABLE_SCALE) {
      this.reveal(focus);
    } else if (!this.#showsWell(nodes)) {
      this.scale = Math.min(this.scaleToFit(box), Math.max(this.scale, CLOSE_SCALE));
      this.#approach((box.left + box.right) / 2, (box.top + box.bottom) / 2);
    }
    this.aim = 'tick';
  }

  #showsWell(nodes) {
    return this.placed && this.scale >= READABLE_SCALE && nodes.every(node => this.sees(node));
  }

  zoom(factor, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2) {
    const ratio = clamp(this.scale * factor, this.scaleToFit(this.bounds) / 2, 4) / this.scale;
    this.scale *= ratio;
    this.pan((x - this.x) * (1 - ratio), (y - this.y) * (1 - ratio));
  }

  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.aim = null;
    this.placed = true;
    this.scene.setAttribute('transform', `translate(${this.x} ${this.y}) scale(${this.scale})`);
  }

  #centre(x, y) {
    this.pan(this.frame.clientWidth / 2 - x * this.scale - this.x,
             this.frame.clientHeight / 2 - y * this.scale - this.y);
  }

  #inFrame(event) {
    const {left, top} = this.frame.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  #drag(event) {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const to = this.#inFrame(event);
    const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    if (!this.dragged && distance(from, to) < 4) return;
    this.dragged = true;
    const finger = [...this.#pointers.values()].find(point => point !== from);
    if (finger) this.zoom(distance(to, finger) / (distance(from, finger) || 1), ...finger);
    else this.pan(to[0] - from[0], to[1] - from[1]);
    this.#pointers.set(event.pointerId, to);
  }
}
