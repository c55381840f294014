// The branches that were not reached, then the nodes by the time spent outside their children.

const isPartial = trace => trace.missed > 0 || trace.truncated;

const gapText = ({missed, truncated}) => [
  missed && `${plural(missed, 'tick')} ${missed === 1 ? 'is' : 'are'} missing.`,
  truncated && 'A tick was too long to record in full.',
].filter(Boolean).join(' ');

// The steps of every plan are listed. One that was not reached is no news: plans are often dropped.
function showProfile(list, {trace}) {
  const visits = node => node.totals?.enter;
  const own = ({totals}) => Math.max(0, totals.spent - totals.spentBelow);
  const all = Object.values(trace.nodes).slice(1), fixed = all.filter(node => !node.inPlan);
  const unreached = fixed.filter(node => !visits(node) && visits(node.parent) !== 0);
  const reached = all.filter(visits).sort((a, b) => own(b) - own(a) || visits(b) - visits(a));
  const heading = hint(`${count(fixed.filter(visits).length)} of ${plural(fixed.length, 'node')} ` +
                       `reached in ${plural(trace.seen, 'tick')}. ${gapText(trace)}`);
  const figures = node => !visits(node)
    ? [chip('skipped', isPartial(trace) ? 'not seen' : 'never reached')]
    : [figure(`${count(visits(node))} ×`, 'wide'),
       trace.root.totals.spent ? figure(node.totals.spent ? duration(own(node)) : '', 'wide') : ''];
  list.show([heading], [...unreached, ...reached], node =>
    html('div', {class: 'row', 'data-select': node.id},
         html('span', {class: 'what'}, node.label),
         node.inPlan ? html('small', {}, 'in a plan') : '', ...figures(node)));
}
