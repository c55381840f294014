// A panel's list of rows, which the keyboard can walk. Of a long list only the rows in view exist,
// and all are of one height.

const LONG_LIST = 200;
const ROW_HEIGHT = 26;

class RowList {
  #length = 0;
  #makeRow = null;
  #focused = -1;

  constructor(frame) {
    this.frame = frame;
    this.heading = frame.appendChild(html('div'));
    this.body = frame.appendChild(html('div'));
    frame.addEventListener('scroll', () => this.#isLong && this.#draw());
    frame.addEventListener('keydown', event => this.#walk(event));
  }

  get #isLong() { return this.#length > LONG_LIST; }

  // makeRow(item, index) gives an element. `heading` lists what stands above the rows.
  show(heading, items, makeRow) {
    this.#length = items.length;
    this.#focused = Math.min(this.#focused, items.length - 1);
    this.#makeRow = index => makeRow(items[index], index);
    update(this.heading, ...heading);
    this.#draw();
  }

  // Scrolls this panel alone, where scrollIntoView would move those around it too.
  reveal(index) {
    if (index < 0 || index >= this.#length) return;
    const {frame} = this, row = this.#isLong ? null : this.body.children[index];
    const top = row?.offsetTop ?? this.body.offsetTop + index * ROW_HEIGHT;
    const bottom = top + (row?.offsetHeight ?? ROW_HEIGHT);
    frame.scrollTop = Math.min(top, Math.max(frame.scrollTop, bottom - frame.clientHeight));
    if (this.#isLong) this.#draw();
  }

  #draw() {
    const {frame, body} = this, hadFocus = body.contains(document.activeElement);
    body.className = this.#isLong ? 'long' : '';
    body.style.height = this.#isLong ? `${this.#length * ROW_HEIGHT}px` : '';
    const first = this.#isLong
      ? Math.max(0, Math.floor((frame.scrollTop - body.offsetTop) / ROW_HEIGHT) - 10) : 0;
    const shown = this.#isLong ? Math.ceil(innerHeight / ROW_HEIGHT) + 20 : LONG_LIST;
    body.style.paddingTop = `${first * ROW_HEIGHT}px`;
    body.replaceChildren(...Array.from(
      {length: Math.min(shown, this.#length - first)},
      (_, at) => filled(this.#makeRow(first + at), {tabindex: -1, 'data-row': first + at}, [])));
    if (hadFocus) this.#focus();
  }

  #focus() {
    const row = this.body.querySelector(`[data-row="${this.#focused}"]`);
    (row ?? this.frame).focus({preventScroll: true});
  }

  #walk(event) {
    const from = Number(event.target.dataset.row ?? -1);
    if (event.key === 'Enter' && from >= 0) return event.target.click();
    const page = Math.max(1, Math.floor(this.frame.clientHeight / ROW_HEIGHT));
    const step = {ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity,
                  Home: -Infinity}[event.key];
    if (!step || event.shiftKey || !this.#length) return;
    event.preventDefault();
    this.#focused = clamp(from + step, 0, this.#length - 1);
    if (this.#focused === 0) this.frame.scrollTop = 0;
    this.reveal(this.#focused);
    this.#focus();
  }
}
