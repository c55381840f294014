// The scrubber: one node's status in every tick. Each status has its own height, so the strip
// reads without colour, and a rare status still shows when many ticks share a pixel.

const BANDS = {  // top and bottom, as fractions of the strip, in painting order
  success: [0, 0.4], failure: [0.6, 1], running: [0.36, 0.64], halted: [0.2, 0.8], error: [0, 1],
};

class Timeline {
  #length = 0;

  constructor(canvas, onSeek) {
    this.canvas = canvas;
    const seek = event => {
      const {left, width} = canvas.getBoundingClientRect();
      onSeek(Math.floor((event.clientX - left) / width * this.#length));
    };
    canvas.addEventListener('pointerdown', event => {
      canvas.setPointerCapture(event.pointerId);
      seek(event);
    });
    canvas.addEventListener('pointermove', event => {
      if (canvas.hasPointerCapture(event.pointerId)) seek(event);
    });
  }

  draw(ticks, statuses, index, title) {
    const {canvas} = this, width = canvas.clientWidth, height = canvas.clientHeight;
    this.#length = ticks.length;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    if (!ticks.length) return;
    const pen = canvas.getContext('2d'), style = getComputedStyle(canvas);
    const colour = name => style.getPropertyValue(name);
    const top = 17, strip = height - top - 4, pitch = width / ticks.length;
    const gap = pitch > 5 ? 1.5 : 0;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = colour('--rule');
    pen.fillRect(0, top + strip / 2 - 0.5, width, 1);
    for (const [status, [from, to]] of Object.entries(BANDS)) {
      pen.fillStyle = palette[status].line;
      let painted = -1;
      statuses.forEach((found, at) => {
        const x = Math.floor(at * pitch);
        if (found !== status || x === painted) return;
        painted = x;
        pen.fillRect(x + gap, top + from * strip,
                     Math.max(1, Math.floor((at + 1) * pitch) - x - 2 * gap), (to - from) * strip);
      });
    }

    pen.font = `11px ${FACE}`;
    pen.fillStyle = colour('--faint');
    const range = `${title}, ticks ${count(ticks[0].number)} to ${count(ticks.at(-1).number)}`;
    pen.fillText(range, 0, 10);
    const loop = ticks.findIndex(tick => tick.loop);
    if (loop >= 0) {
      pen.fillStyle = colour('--accent');
      pen.fillRect(loop * pitch, height - 2, width, 2);
      pen.textAlign = 'right';
      pen.fillText(`↻ repeats for ever from tick ${count(ticks[loop].number)}`, width, 10);
    }
    pen.strokeStyle = colour('--ink');
    pen.lineWidth = 2;
    pen.beginPath();
    const cursor = Math.max(5, pitch - 1);
    pen.roundRect(clamp((index + 0.5) * pitch - cursor / 2, 1, width - cursor - 1), top - 2,
                  cursor, strip + 4, 3);
    pen.stroke();
    filled(canvas, {'aria-valuemin': ticks[0].number, 'aria-valuemax': ticks.at(-1).number,
                    'aria-valuenow': ticks[index].number}, []);
  }
}
