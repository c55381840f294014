// The blackboard and the recorded facts at one moment.

// What is known of the start of an unbroken series of ticks. Without start values that is only the
// old values which its changes tell.
class Series {
  oldValues = new Map();

  constructor(isComplete) {
    this.isComplete = isComplete;
  }
}

class State {
  constructor(series, values = [], facts = []) {
    this.series = series;
    this.values = new Map(values);  // null for a key that was removed
    this.facts = new Map(facts);    // how often each clause is there
  }

  copy() { return new State(this.series, this.values, this.facts); }

  // Undefined if it is not known, and null if the key is not set.
  value(key) {
    if (this.values.has(key)) return this.values.get(key);
    return this.series.isComplete ? null : this.series.oldValues.get(key);
  }

  apply({kind, key, old, now, text}) {
    if (kind === 'changed' && !this.values.has(key)) this.series.oldValues.set(key, old);
    if (kind === 'changed' || kind === 'value') this.values.set(key, now);
    const copies = this.facts.get(text) ?? 0;
    if (kind === 'fact' || kind === 'asserted') this.facts.set(text, copies + 1);
    if (kind === 'retracted' && copies > 1) this.facts.set(text, copies - 1);
    else if (kind === 'retracted') this.facts.delete(text);
  }
}
