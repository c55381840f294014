// The link to a running agent. The server paces the polls, so no timer is needed: browsers slow
// the timers of a hidden tab, and a pause lasts only while polls keep coming.

class LiveLink {
  state = 'connecting';
  #cursor = 0;

  constructor(onNews) {
    this.onNews = onNews;
  }

  async follow() {
    while (this.state !== 'ended') {
      let news = null;
      try {
        const reply = await fetch(`ticks?after=${this.#cursor}&state=${this.state}`);
        news = await reply.json();
        this.#cursor = news.cursor;
      } catch {
        // The viewer was stopped or Prolog has gone. What was received can still be replayed.
      }
      this.state = news?.state ?? 'ended';
      this.onNews(news?.batch);
    }
  }

  // A command that is lost needs no report of its own: the poll finds the link broken.
  send(command) {
    fetch(command, {method: 'POST'}).catch(() => {});
  }
}
