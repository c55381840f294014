// The link to a running agent. viewer/session.pl lists its states, to which the page adds
// `connecting`, `lost` and `moved`.

const LINK_STATES = {
  connecting: {paint: 'skipped'},
  live: {paint: 'success'},
  paused: {paint: 'running'},
  replaced: {paint: 'halted', advice: 'The tree was redefined, or its agent was freed. ' +
                                      'The page will follow it from its next tick.'},
  ended: {paint: 'halted', advice: 'The agent was freed. Call start_viewer/1 to watch another.'},
  stopped: {paint: 'halted', isGone: true,
            advice: 'The viewer was stopped. Call start_viewer/1 and open its address to go on.'},
  exited: {paint: 'halted', isGone: true,
           advice: 'Prolog has exited. Start the program again and open the address it prints.'},
  lost: {paint: 'failure', isGone: true,
         advice: 'The connection is lost, and the page is trying again. ' +
                 'If the program was restarted, open the address that it printed.'},
  moved: {paint: 'failure', isGone: true,
          advice: 'Another viewer now has this port. Open the address that it printed.'},
};

const RETRY_MILLISECONDS = {first: 100, longest: 2000};

// The server paces the requests, so no timer is needed while it answers: browsers slow the timers
// of a hidden tab, and a pause lasts only while requests keep coming.
class LiveLink {
  state = 'connecting';
  #place;
  #patience = 10000;  // milliseconds to wait for an answer to begin

  constructor(recording, onNews) {
    const page = crypto.getRandomValues(new Uint32Array(2)).join('');
    this.#place = {page, recording, after: 0, since: 0, state: this.state};
    this.onNews = onNews;
  }

  async follow() {
    for (let delay = RETRY_MILLISECONDS.first; ;) {
      const {place, failure, ...news} = await this.#ask();
      Object.assign(this.#place, place ?? {state: 'connecting'});
      const hasSaidGoodbye = this.state === 'stopped' || this.state === 'exited';
      if (!failure || !hasSaidGoodbye) this.state = failure ?? place.state;
      this.onNews(news);
      if (failure) await new Promise(resolve => setTimeout(resolve, delay));
      delay = failure ? Math.min(2 * delay, RETRY_MILLISECONDS.longest) : RETRY_MILLISECONDS.first;
    }
  }

  // A link can die without being closed. But the server may only be busy with a great many ticks,
  // so each wait is longer than the one that was given up.
  async #ask() {
    const silence = new AbortController();
    const timer = setTimeout(() => {
      silence.abort();
      this.#patience *= 2;
    }, this.#patience);
    try {
      const reply = await fetch(`ticks?${new URLSearchParams(this.#place)}`,
                                {signal: silence.signal});
      clearTimeout(timer);
      return reply.ok ? await reply.json() : {failure: reply.status === 404 ? 'moved' : 'lost'};
    } catch {
      clearTimeout(timer);
      return {failure: 'lost'};
    }
  }

  // A command that is lost needs no report of its own: the next request finds the link broken.
  send(command) {
    fetch(command, {method: 'POST'}).catch(() => {});
  }
}

// Downloads a page that replays these traces.
function saveTraces(traces) {
  const page = blankPage.cloneNode(true);
  page.querySelector('#data').textContent =
    JSON.stringify({palette, live: false, recordings: traces}).replaceAll('<', '\\u003c');
  const href = URL.createObjectURL(
    new Blob(['<!DOCTYPE html>\n', page.outerHTML], {type: 'text/html'}));
  html('a', {href, download: `${traces.at(-1).name}.html`}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
