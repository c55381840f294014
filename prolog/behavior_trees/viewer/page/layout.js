// A tidy layout: siblings as close as their subtrees allow, each parent centred on its children.
// "Along" runs from the root to the leaves and "across" from the first child to the last.
// Pictures have a layout in Prolog. The page needs its own, since it measures its text and folds.

// Sets x and y on `nodes`, the visible nodes in pre-order, and returns their bounding box.
function layOut(nodes, sideways) {
  const across = node => sideways ? node.height + 24 : node.width + 26;
  const along = node => sideways ? node.width : node.height;
  const levelGap = sideways ? 44 : 58;
  const shown = new Map(nodes.map(node => [node.id, {offset: 0, children: []}]));
  const levels = [];
  for (const node of nodes) {
    shown.get(node.parent.id)?.children.push(shown.get(node.id));
    levels[node.depth] = Math.max(levels[node.depth] ?? 0, along(node));
  }
  for (const node of nodes.toReversed()) {
    const box = shown.get(node.id);
    box.contour = [[-across(node) / 2, across(node) / 2], ...packChildren(box.children)];
  }

  const starts = [0];
  levels.forEach((size, depth) => starts.push(starts[depth] + size + levelGap));
  for (const node of nodes) {
    const box = shown.get(node.id);
    box.offset += shown.get(node.parent.id)?.offset ?? 0;
    const middle = starts[node.depth] + along(node) / 2;
    [node.x, node.y] = sideways ? [middle, box.offset] : [box.offset, middle];
    node.fork = starts[node.depth + 1] - levelGap / 2.4;
  }
  return boundsOf(nodes);
}

function boundsOf(nodes) {
  const bounds = {left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity};
  for (const node of nodes) {
    bounds.left = Math.min(bounds.left, node.x - node.width / 2);
    bounds.right = Math.max(bounds.right, node.x + node.width / 2);
    bounds.top = Math.min(bounds.top, node.y - node.height / 2);
    bounds.bottom = Math.max(bounds.bottom, node.y + node.height / 2);
  }
  return bounds;
}

// Gives each child its offset from the parent, and returns their joint [low, high] at each depth.
function packChildren(children) {
  const contour = [];
  for (const child of children) {
    child.contour.slice(0, contour.length).forEach(([low], depth) => {
      child.offset = Math.max(child.offset, contour[depth][1] - low);
    });
    child.contour.forEach(([low, high], depth) => {
      contour[depth] = [contour[depth]?.[0] ?? low + child.offset, high + child.offset];
    });
    child.contour = null;
  }
  const middle = (children.at(-1)?.offset ?? 0) / 2;
  children.forEach(child => child.offset -= middle);
  return contour.map(([low, high]) => [low - middle, high - middle]);
}

// An elbow with rounded corners, from the centre of a parent to that of its child.
function edgePath(parent, child, sideways) {
  const point = (along, across) => sideways ? `${along} ${across}` : `${across} ${along}`;
  const [[a0, c0], [a1, c1]] = [parent, child].map(n => sideways ? [n.x, n.y] : [n.y, n.x]);
  const radius = Math.min(9, Math.abs(c1 - c0) / 2), turn = radius * Math.sign(c1 - c0);
  const {fork} = parent;
  return `M${point(a0, c0)}L${point(fork - radius, c0)}` +
    `Q${point(fork, c0)} ${point(fork, c0 + turn)}L${point(fork, c1 - turn)}` +
    `Q${point(fork, c1)} ${point(fork + radius, c1)}L${point(a1, c1)}`;
}
