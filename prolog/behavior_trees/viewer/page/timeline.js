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

  // `found` lists the indices of the ticks that a search has found.
  draw({ticks, verdicts, missed}, statuses, index, found, title) {
    const {canvas} = this, width = canvas.clientWidth, height = canvas.clientHeight;
    this.#length = ticks.length;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    if (!ticks.length) return;
    const pen = canvas.getContext('2d'), style = getComputedStyle(canvas);
    const colour = name => style.getPropertyValue(name);
    const top = 21, strip = height - top - 8, pitch = width / ticks.length;
    const where = test => [...ticks.keys()].filter(at => test(ticks[at], at));
    const bars = (indices, fill, y, tall, least = 1) => {
      const margin = pitch > 5 ? 1.5 : 0;
      let painted = -1;
      pen.fillStyle = fill;
      for (const at of indices) {
        const x = Math.floor(at * pitch), wide = Math.floor((at + 1) * pitch) - x - 2 * margin;
        if (x === painted) continue;
        pen.fillRect(Math.min(x + margin, width - least), y, Math.max(least, wide), tall);
        painted = x;
      }
    };
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = colour('--rule');
    pen.fillRect(0, top + strip / 2 - 0.5, width, 1);
    for (const [status, [from, to]] of Object.entries(BANDS)) {
      bars(where((_, at) => statuses[at] === status), palette[status].line, top + from * strip,
           (to - from) * strip);
    }
    const broken = new Set(verdicts.filter(isViolation).map(({number}) => number));
    bars(where(tick => broken.has(tick.number)), palette.failure.line, top - 8, 5, 5);
    bars(found, colour('--found'), height - 6, 4, 2);
    for (const at of where(tick => tick.missedBefore)) {  // a cut through the strip
      pen.fillStyle = colour('--paper');
      pen.fillRect(at * pitch - 3, top - 2, 6, strip + 4);
      pen.fillStyle = colour('--ink');
      for (let y = top - 2; y < top + strip; y += 6) pen.fillRect(at * pitch - 1, y, 2, 3);
    }

    const loop = ticks.findIndex(tick => tick.loop);
    const caption = [
      `${title}, ticks ${count(ticks[0].number)} to ${count(ticks.at(-1).number)}`,
      missed && `┆ ${count(missed)} missing`,
      loop >= 0 && `↻ repeats for ever from tick ${count(ticks[loop].number)}`,
    ].filter(Boolean).join('   ');
    pen.font = `11px ${FACE}`;
    pen.fillStyle = colour('--faint');
    pen.fillText(caption, 0, 9, width);
    pen.fillStyle = colour('--accent');
    if (loop >= 0) pen.fillRect(loop * pitch, height - 2, width, 2);
    pen.strokeStyle = colour('--ink');
    pen.lineWidth = 2;
    pen.beginPath();
    const cursor = Math.max(5, pitch - 1);
    pen.roundRect(clamp((index + 0.5) * pitch - cursor / 2, 1, width - cursor - 1), top - 2,
                  cursor, strip + 4, 3);
    pen.stroke();
    filled(canvas, {'aria-valuemin': ticks[0].number, 'aria-valuemax': ticks.at(-1).number,
                    'aria-valuenow': ticks[index].number, 'aria-description': caption}, []);
  }
}
