// The bars above and below the tree, and the notices under the header.

const VERDICT_PAINTS = {violated: 'failure', holds: 'success'};

const ASSUMPTIONS = {
  open_hooks: 'The checker chose the statuses of the hooks, and did not call them.',
  open_timers: 'The checker chose when timers ran out.',
  jitter: 'The checker chose the time between ticks.',
};

const isViolation = ({verdict}) => verdict === 'violated';

const verdictChip = ({verdict}) => chip(VERDICT_PAINTS[verdict] ?? 'halted', verdict);

function drawControls(viewer) {
  const {tick, trace, search} = viewer;
  const press = (button, pressed) => button.setAttribute('aria-pressed', pressed);
  for (const button of document.querySelectorAll('[data-mode]')) {
    press(button, button.dataset.mode === viewer.shownMode);
  }
  press($('play'), viewer.playing);
  press($('fold'), viewer.foldSkipped);
  press($('ports'), viewer.tree.ports);
  press($('end'), viewer.following);
  $('ports').hidden = !viewer.tree.hasPorts;
  $('name').textContent = trace.name;
  if (document.activeElement !== $('number')) $('number').value = tick?.number ?? '';
  const broken = trace.verdicts.find(each => isViolation(each) && each.number === tick?.number);
  update($('result'), tick ? chip(tick.status) : '', ' ', broken ? verdictChip(broken) : '');
  update($('facts'), ...tick ? tickFacts(tick) : []);
  drawFound(search, $('found-nodes'), 'node', viewer.foundNodes, viewer.selected);
  drawFound(search, $('found-ticks'), 'tick', viewer.foundTicks, viewer.index);
  $('search').classList.toggle(
    'missing', !search.isEmpty && !viewer.foundNodes.length && !viewer.foundTicks.length);
  drawVersions(viewer);
  if (viewer.link) drawLink(viewer.link);
  update($('notices'), ...linkNotices(viewer), ...verdictNotices(trace));
}

const tickFacts = tick => [
  tick.loop && '↻ the loop starts here',
  tick.truncated && 'too long to record in full',
  tick.missedBefore && `after a gap of ${count(tick.missedBefore)}`,
  tick.wall,
  tick.time !== undefined && `clock ${Number(tick.time.toFixed(3))} s`,
  tick.took !== undefined && `took ${duration(tick.took)}`,
].filter(Boolean).flatMap(text => [' · ', html('span', {}, text)]).slice(1);

function drawFound(search, button, noun, found, present) {
  const place = found.indexOf(present) + 1;
  button.hidden = search.isEmpty;
  button.disabled = !found.length;
  update(button, `${place ? `${count(place)} of ` : ''}${plural(found.length, noun)}`);
}

function drawVersions({traces, trace}) {
  $('version').hidden = traces.length < 2;
  const earlier = traces.slice(0, -1)
    .map(({ticks}, index) => `earlier tree ${index + 1}, ${plural(ticks.length, 'tick')}`);
  update($('version'), ...[...earlier, 'latest tree'].map(text => html('option', {}, text)));
  $('version').selectedIndex = traces.indexOf(trace);
}

function drawLink({state}) {
  $('link').hidden = $('controls').hidden = $('save').hidden = false;
  $('link').dataset.paint = LINK_STATES[state].paint;
  update($('link'), state);
  update($('pause'), state === 'paused' ? 'Resume agent' : 'Pause agent');
  $('pause').disabled = $('step').disabled = state !== 'live' && state !== 'paused';
}

function linkNotices({link, traces, trace}) {
  const {paint, advice, isGone} = LINK_STATES[link?.state] ?? {};
  const notice = (colour, ...parts) => [html('p', {'data-paint': colour}, ...parts)];
  if (advice) {
    return notice(paint, advice,
                  isGone ? ' The ticks stay here until you reload; "Save ticks" keeps them.' : '');
  }
  if (!link || traces.length < 2) return [];
  return notice('entered', trace === traces.at(-1)
    ? 'The tree or the program has changed. The earlier ticks are in the list beside the name.'
    : 'This is an earlier tree. The latest is in the list beside the name.');
}

// A monitor that is rearmed can give the same verdict any number of times, and has one line for them.
function verdictNotices(trace) {
  const groups = new Map();
  for (const each of trace.verdicts) {
    const key = JSON.stringify([each.name, each.text, each.verdict]);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(each);
  }
  return [...groups.values()].map(alike => verdictNotice(alike, trace));
}

function verdictNotice([verdict, ...later], {ticks, assumptions}) {
  const {name, text} = verdict, loop = ticks.find(tick => tick.loop);
  const again = later.length
    ? [` and ${plural(later.length, 'later one')}, most recently `, tickLink(later.at(-1))] : [];
  const where = loop && isViolation(verdict)
    ? ['by the loop from ', tickLink(loop), ' to ', tickLink(ticks.at(-1)), ', repeated for ever']
    : ['in ', tickLink(verdict), ...again];
  return html('p', {'data-paint': VERDICT_PAINTS[verdict.verdict] ?? 'halted'},
              name ? html('b', {}, name) : '', verdictChip(verdict), ...where,
              ...text ? [': ', html('code', {}, text)] : [],
              ...[...assumptions].map(what => html('small', {}, ` ${ASSUMPTIONS[what] ?? what}`)));
}
