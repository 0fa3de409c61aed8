// Finding entities. Every word of a query must match; "quotes" keep spaces, and a prefix says where to look.

const searchHelp = [
  ['wrench', 'anywhere: id, name, tag, component or value'],
  ['id:7', 'the entity with this id'],
  ['name:"old mill"', 'in its name'],
  ['tag:enemy', 'in one of its tags'],
  ['has:health', 'in the id of one of its components; has:=game.health for the whole id'],
  ['value:80', 'in its values, as JSON'],
];

// Quotes a term so that it can hold any text.
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

function testFor(world, prefix, text) {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');
  const escaped = JSON.stringify(text).slice(1, -1).toLowerCase();
  const whole = prefix === 'has' && text.startsWith('=');
  const pools = world.pools.map((pool) => (whole ? pool.key === text.slice(1) : pattern.test(pool.key)));
  const tests = {
    id: (entity) => `${entity.id}` === text || idText(entity) === text,
    name: (entity) => pattern.test(entity.name),
    tag: (entity) => entity.tags.some((tag) => pattern.test(tag)),
    has: (entity) => entity.pools.some((number) => pools[number]),
    value: (entity) =>
      pattern.test(entity.line) || (escaped.length !== text.length && entity.line.toLowerCase().includes(escaped)),
  };
  const all = Object.values(tests);
  return prefix ? tests[prefix] : (entity) => all.some((test) => test(entity));
}

// An entity whose id is the whole query comes first.
function findEntities(world, query) {
  let found = world.entities;
  for (const [, prefix, equals, phrase, word] of query.matchAll(
    /(?=\S)(?:(id|name|tag|has|value):)?(?:(=?)"((?:[^"]|"")*)"?|(\S*))/g)) {
    const text = word ?? equals + phrase.replaceAll('""', '"');
    if (text) found = found.filter(testFor(world, prefix, text));
  }
  const exact = /^\s*\d+\s*$/.test(query) && world.byId.get(Number(query));
  return exact ? [exact, ...found.filter((entity) => entity !== exact)] : found;
}
