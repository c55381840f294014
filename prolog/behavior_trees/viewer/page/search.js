// Finds nodes by their text, and the ticks that visited such a node or had the text in a value.

class Search {
  #words;
  #answers = new WeakMap();  // by tick and by flow

  constructor(text) {
    this.#words = text.trim().toLowerCase();
  }

  get isEmpty() { return !this.#words; }

  matches(text) { return !this.isEmpty && Boolean(text?.toLowerCase().includes(this.#words)); }

  // A name comes before a mention in a port or an argument.
  nodes(nodes) {
    const rank = ({label}) => label.toLowerCase() === this.#words ? 0
      : this.matches(label.replace(/\(.*/, '')) ? 1 : this.matches(label) ? 2 : 3;
    return nodes.filter(node => this.#inNode(node)).sort((a, b) => rank(a) - rank(b));
  }

  // The indices of the ticks.
  ticks(ticks) {
    const found = tick =>
      this.#remembered(tick.flow, flow => [...flow.marks().keys()].some(n => this.#inNode(n))) ||
      this.#remembered(tick, ({notes}) => notes.some(note => this.#inNote(note)));
    return this.isEmpty ? [] : [...ticks.keys()].filter(index => found(ticks[index]));
  }

  #inNode({label, text}) { return this.matches(label) || this.matches(text); }

  #inNote(note) {
    const {key, name, text, elements, old, now} = note;
    const values = elements?.flatMap(([index, ...both]) => [key + index, ...both]) ?? [old, now];
    return !isStartNote(note) && [key, name, text, ...values].some(part => this.matches(part));
  }

  #remembered(subject, ask) {
    if (!this.#answers.has(subject)) this.#answers.set(subject, ask(subject));
    return this.#answers.get(subject);
  }
}
