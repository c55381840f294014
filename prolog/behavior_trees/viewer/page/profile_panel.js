// The branches that were not reached, then the nodes by the time spent outside their children.

const isPartial = trace => trace.missed > 0 || trace.truncated;

const gapText = ({missed, truncated}) => [
  missed && `${plural(missed, 'tick')} ${missed === 1 ? 'is' : 'are'} missing.`,
  truncated && 'A tick was too long to record in full.',
].filter(Boolean).join(' ');

function showProfile(list, {trace, shape: {nodes}}) {
  const visits = node => node.totals?.enter;
  const own = node => Math.max(0, node.children.reduce(
    (left, child) => left - child.totals.spent, node.totals.spent));
  const unreached = nodes.filter(node => !visits(node) && visits(node.parent) !== 0);
  const reached = nodes.filter(visits).sort((a, b) => own(b) - own(a) || visits(b) - visits(a));
  const heading = hint(`${count(reached.length)} of ${plural(nodes.length, 'node')} reached in ` +
                       `${plural(trace.seen, 'tick')}. ${gapText(trace)}`);
  const figures = node => !visits(node)
    ? [chip('skipped', isPartial(trace) ? 'not seen' : 'never reached')]
    : [figure(`${count(visits(node))} ×`, 'wide'),
       trace.root.totals.spent ? figure(node.totals.spent ? duration(own(node)) : '', 'wide') : ''];
  list.show([heading], [...unreached, ...reached], node =>
    html('div', {class: 'row', 'data-select': node.id},
         html('span', {class: 'what'}, node.label), ...figures(node)));
}
