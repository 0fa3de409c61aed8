// Finding entities by what the page shows of them. Every term of a query must match; "quotes" keep spaces, and a prefix
// says where to look.

const searchHelp = [
  ['wrench', 'anywhere: id, name, tag, component or value'],
  ['#7', 'the entity with this id, and those that refer to it; id:7 for that entity alone'],
  ['name:"old mill"', 'in its name'],
  ['tag:enemy', 'one of its tags, whole'],
  ['has:health', 'in the id of one of its components; has:=game.health for the whole id'],
  ['key:17', 'the entity with this key'],
  ['value:80', 'in its values'],
  ['x: -18.5', 'a field whose value starts so'],
];
const searchHint = 'Every word must match. Try fewer words, or id:, name:, tag:, has:, key:, value: or a field\'s name.';

// Quotes a term so that it can hold any text.
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
const asPattern = (text) => visible(text).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

// An entity's values as they read on the page, and not as JSON has them.
function shownValues(entity) {
  const token = /\{"\$(entity|shared)": "?(\w+)"?\}|("[^"\\]*(?:\\.[^"\\]*)*")(: )?/g;
  return entity.shown ??= entity.line.replace(token, (all, wrapper, id, string, colon) => {
    if (wrapper) return id === 'null' ? id : `${wrapper === 'entity' ? '#' : 'shared object '}${id}`;
    const text = string.includes('\\') ? JSON.parse(string) : string.slice(1, -1);
    if (!colon) return `"${visible(text)}"`;
    return /^\$[^$]/.test(text) ? '' : `${visible(userKey(text))}: `;
  });
}

const isPlace = (prefix) => /^(id|name|tag|has|key|value)$/i.test(prefix);

function fieldTest(name, text) {
  const field = new RegExp(`(?:^|[\\s{])${asPattern(name)}: "?${asPattern(text)}`, 'i');
  return (entity) => field.test(shownValues(entity));
}

function testFor(world, prefix, whole, text) {
  const isId = /^#\d+(v\d+)?$/.test(text);
  const pattern = whole ? new RegExp(`^${asPattern(text)}$`) : new RegExp(asPattern(text) + (isId ? '\\b' : ''), 'i');
  const wholeInAnyCase = new RegExp(`^"?${asPattern(text)}"?$`, 'i');
  const pools = world.pools.map((pool) => pattern.test(visible(pool.key)));
  const tests = {
    id: (entity) => [`${entity.id}`, `${entity.id}v${entity.generation}`].includes(text.replace(/^#/, '')),
    name: (entity) => pattern.test(visible(entity.name || guessedName(entity))),
    tag: (entity) => entity.tags.some((tag) => (prefix && !whole ? wholeInAnyCase : pattern).test(visible(tag))),
    has: (entity) => entity.pools.some((number) => pools[number]),
    key: (entity) => entity.key !== undefined && wholeInAnyCase.test(visible(entity.key)),
    value: (entity) => pattern.test(shownValues(entity)),
  };
  if (!prefix) return (entity) => Object.values(tests).some((test) => test(entity));
  if (isPlace(prefix)) return tests[prefix.toLowerCase()];
  const inField = fieldTest(prefix, text);
  // A colon may also be part of a name, as in "mod:sword".
  const asText = testFor(world, undefined, false, `${prefix}:${text}`);
  return (entity) => inField(entity) || asText(entity);
}

// A space after the colon is how the page shows a field, which may itself be called "id" or "name".
function termsOf(world, query) {
  const term = /(?=\S)(?:([^\s:"]+):(\s*))?(=?)(?:"((?:[^"]|"")*)"?|(\S*))/g;
  return [...query.matchAll(term)].map(([, prefix, space, equals, phrase, word]) => {
    const text = word?.replace(/,$/, '') ?? phrase.replaceAll('""', '"');
    if (!text) return prefix && !isPlace(prefix) ? testFor(world, prefix, false, '') : () => true;
    const test = prefix ? testFor(world, prefix, equals !== '', text) : testFor(world, prefix, false, equals + text);
    if (!space || !isPlace(prefix)) return test;
    const inField = fieldTest(prefix, text);
    return (entity) => test(entity) || inField(entity);
  });
}

// An entity whose id is the whole query comes first.
function findEntities(world, query) {
  const found = termsOf(world, query).reduce((left, test) => left.filter(test), world.entities);
  const exact = world.byId.get(Number(/^#?(\d+)(v\d+)?$/.exec(query)?.[1]));
  return found.includes(exact) ? [exact, ...found.filter((entity) => entity !== exact)] : found;
}
