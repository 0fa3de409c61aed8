// One entity: its place in the tree, its components, and what refers to it.

function inspectorHelp() {
  const keys = [
    ['/', 'search'], ['↑ ↓', 'move in the tree'], ['← →', 'close and open'], ['Esc', 'clear the search'],
  ];
  const table = (rows) => el('div.members', rows.map(([left, right]) => [el('span', left), el('span.dim', right)]));
  return [
    el('p.dim', 'Choose an entity to see its components.'),
    card('Search', table(searchHelp)), card('Keys', table(keys)),
  ];
}

function ancestry(world, entity) {
  const steps = [];
  let above = entity.parent;
  for (; above && steps.length < 6; above = above.parent) steps.unshift([entityLink(world, above), '›']);
  return el('div.line.dim', above && `${counted(above.depth + 1, 'more level')} ›`, steps);
}

function referrers(world, target) {
  const found = world.referrersOf(target);
  const place = ({entity, shared}) => {
    if (entity) return entityLink(world, entity);
    return link(world.place('resources', {shared}), shared ? `shared object ${shared}` : 'resource');
  };
  const row = (i) => [el('span', place(found[i])), el('span.dim', found[i].pool?.key)];
  const heading = el('span.dim', world.partial ? 'Referred to on this page by' : 'Referred to by');
  return found.length > 0 && card(heading, paged(el('div.members'), found.length, row, 20));
}

function inspector(world, id) {
  if (id === undefined) return inspectorHelp();
  const entity = world.byId.get(id);
  if (!entity) return el('p.bad', `There is no live entity ${id} ${world.partial ? 'on this page' : 'in this world'}.`);
  const components = world.componentsOf(entity);
  // The heading shows the built-in ones already, so the game's own come first.
  const builtIn = ({pool}) => Number(pool.key.startsWith('ecsnap.'));
  components.sort((a, b) => builtIn(a) - builtIn(b));
  const facts = [`id ${entity.id}`, `generation ${entity.generation}`, counted(components.length, 'component')];
  if (entity.key !== undefined) facts.push(`key ${entity.key}`);
  if (entity.children.length) facts.push(counted(entity.children.length, 'child', 'children'));
  return [
    ancestry(world, entity),
    el('h2', entity.name || `Entity ${idText(entity)}`),
    el('div.line', el('span.dim', facts.join(' · ')), entity.inactive === 1 && chip('inactive'),
      entity.tags.map((tag) => link(world.place('entities', {entity: id, q: `tag:=${quoted(tag)}`}), chip(tag)))),
    entity.trouble && el('p', el('span.chip.bad', entity.trouble), ' Shown as a root. Its parent is ',
      referenceTo(world, entity.parentId)),
    paged(el('div'), components.length, (i) => componentCard(world, components[i])),
    referrers(world, entity),
  ];
}
