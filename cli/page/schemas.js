// The views of a world's types, and of its resources.

const fieldTable = (fields) => paged(el('div.members'), fields.length, (i) => [
  el('span', fields[i].name),
  el('span.line', el('span.word', fields[i].type), fields[i].names && el('span.dim', fields[i].names),
    fields[i].readOnly && chip('read-only')),
]);

// A keyed pool has no schema, so its first values stand in for one.
function samplesOf(world) {
  const samples = new Map(world.pools.map((pool) => [pool, []]));
  const wants = (pool) => pool.kind === 'keyed' && samples.get(pool).length < 200;
  const take = ({pool, source}) => wants(pool) && samples.get(pool).push(source);
  for (const entity of world.entities)
    if (entity.pools.some((number) => wants(world.pools[number]))) world.componentsOf(entity).forEach(take);
  world.resources.forEach(take);
  return samples;
}

function keyedFields(sources) {
  const types = new Map();
  for (const value of sources.map(parseValue)) {
    if (value.type !== 'object' || wrapperOf(value)) continue;
    for (const item of value.items) {
      if (!types.has(item.key)) types.set(item.key, new Set());
      types.get(item.key).add(wrapperOf(item)?.slice(1) ?? item.type);
    }
  }
  const fields = [...types].map(([key, seen]) => ({name: userKey(key), type: [...seen].join(' | ')}));
  const note = `${fields.length ? 'As seen' : 'No fields were seen'} in ${counted(sources.length, 'value')}.`;
  return [fieldTable(fields), el('div.dim', note)];
}

function schemaCard(world, pool, samples) {
  const users = pool.resource
    ? link(world.place('resources'), 'resource')
    : link(world.place('entities', {q: `has:=${quoted(pool.key)}`}), counted(pool.rows, 'entity', 'entities'));
  const plot = plottable(world).includes(pool) && link(world.place('plot', {pool: world.pools.indexOf(pool)}), 'plot');
  const notes = [
    pool.kind, pool.version && `version ${pool.version}`, pool.owner && `from ${pool.owner}`,
    pool.role && `gives the ${pool.role}`, pool.holes && counted(pool.holes, 'hole'),
    pool.referencesUnknown && 'references not recorded',
  ];
  const body = () => {
    if (pool.kind === 'keyed') return keyedFields(samples.get(pool));
    if (pool.kind === 'hand-written') return el('span.dim', 'Bytes that only its formatter can read.');
    if (!pool.fields) return el('span.word', pool.type);
    return pool.fields.length > 0 && fieldTable(pool.fields);
  };
  return card([el('span', pool.key), notes.filter(Boolean).map(chip), el('span.dim', users), plot], body());
}

// The chosen card is marked, and comes first if it is beyond the first page.
function cardList(count, chosen, render) {
  const page = 300;
  const marked = (i) => {
    const element = render(i);
    element.classList.toggle('chosen', i === chosen);
    return element;
  };
  return [chosen >= page && chosen < count && marked(chosen), paged(el('div'), count, marked, page)];
}

function schemas(world, chosen) {
  const samples = samplesOf(world);
  return [
    el('h2', counted(world.pools.length, 'pool')),
    cardList(world.pools.length, chosen, (i) => schemaCard(world, world.pools[i], samples)),
  ];
}

function resources(world, chosenShared) {
  const sharedCard = (i) => card(`Shared object ${i + 1}`, showValue(world, parseValue(world.shared[i])));
  return [
    el('h2', counted(world.resources.length, 'resource')),
    world.resources.length === 0 && el('p.dim', 'A resource is a value that belongs to the world and to no entity.'),
    cardList(world.resources.length, -1, (i) => componentCard(world, world.resources[i])),
    world.sharedTotal > 0 && el('h2', counted(world.sharedTotal, 'shared object')),
    chosenShared > world.shared.length && el('p.bad', `Shared object ${chosenShared} is not on this page.`),
    cardList(world.shared.length, chosenShared - 1, sharedCard),
  ];
}
