// Showing a value. Whatever is long or deep is built only when it is opened.

function entityLink(world, entity) {
  const anchor = link(world.place('entities', {entity: entity.id}), `#${idText(entity)}`, entity.name && ` ${entity.name}`);
  anchor.className = 'reference';
  return anchor;
}

// `id` is a number for a live entity, and text such as "7v1" for a dead one.
function referenceTo(world, id) {
  if (id === null) return el('span.word', 'null');
  if (typeof id === 'number') {
    const entity = world.byId.get(id);
    return entity ? entityLink(world, entity) : el('span.absent', `#${id} `, chip('alive, left out'));
  }
  if (Object.hasOwn(world.outsiders, id)) {
    const [name, key] = world.outsiders[id];
    return el('span.outsider', name || `key ${key}`, ' ', chip(name ? 'of the program' : 'not in this save'));
  }
  const heir = world.byId.get(parseInt(id, 10));
  return el('span.dead', el('s.bad', `#${id}`), ' ', el('span.chip.bad', 'dead'),
    heir && [el('span.dim', ' its slot now holds '), entityLink(world, heir)]);
}

function showLink(world, key) {
  if (key === null) return el('span.word', 'null link');
  const entity = world.byKey.get(key);
  const absence = chip(world.partial ? 'not on this page' : 'not in this save');
  return el('span.link', el('span.key', 'link '), key, ' ', entity ? ['→ ', entityLink(world, entity)] : absence);
}

function showString(text) {
  const longest = 300;
  if (text.length <= longest) return el('span.string', `"${text}"`);
  const more = el('button', `Show all ${grouped(text.length)} characters`);
  const shown = el('span.string', `"${text.slice(0, longest)}… `, more);
  more.addEventListener('click', () => focusOn(fill(shown, `"${text}"`), {preventScroll: true}));
  return shown;
}

// A hand-written record, with its recorded references marked, or text that is not UTF-8.
function showBytes(world, value) {
  const [{text: hex}, offsets, references] = value.items;
  const size = hex.length / 2;
  const starts = (offsets?.items ?? []).map((offset) => Number(offset.text));
  const marked = new Set(starts.flatMap((start) => Array.from({length: 8}, (_, i) => start + i)));
  const address = (offset) => offset.toString(16).padStart(4, '0');
  const line = (number) => {
    const cells = [];
    let letters = '';
    for (let at = number * 16; at < Math.min(size, number * 16 + 16); ++at) {
      const digits = hex.slice(2 * at, 2 * at + 2);
      const byte = parseInt(digits, 16);
      cells.push(marked.has(at) ? el('mark', digits) : digits, ' ');
      letters += byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '.';
    }
    const gap = size > 16 ? '   '.repeat(16 - letters.length) : '';
    return el('div', el('span.key', address(number * 16), '  '), cells, gap, el('span.dim', ' ', letters));
  };
  const reference = (i) => [el('span.key', `entity at ${address(starts[i])}`), showValue(world, references.items[i])];
  return el('div', paged(el('div.hex'), Math.ceil(size / 16), line, 16), el('div.dim', counted(size, 'byte')),
    paged(el('div.members'), starts.length, reference));
}

function showWrapped(world, value) {
  const [inner] = value.items;
  switch (inner.key) {
    case '$entity':
      return referenceTo(world, inner.type === 'string' ? inner.text : JSON.parse(inner.text));
    case '$shared':
      if (inner.text === '0') return el('span.word', 'null');
      return link(world.place('resources', {shared: inner.text}), `shared object ${inner.text}`);
    case '$decimal':
      return el('span.number', inner.items.map((part) => part.text).join('e'));
    case '$hex':
      return showBytes(world, value);
    default:
      return el('span.bad', `Left out: ${inner.text}.`);
  }
}

const isNested = (value) => value.items?.length > 0 && !wrapperOf(value) && keyOfLink(value) === undefined;
const fitsOneLine = (value) =>
  value.items.length <= (value.type === 'list' ? 8 : 4) && value.items.every((item) => item.text?.length <= 24);

function showMembers(world, value, depth) {
  return paged(el('div.members'), value.items.length, (i) => {
    const item = value.items[i];
    const key = el('span.key', item.key === undefined ? i : userKey(item.key));
    if (!isNested(item) || fitsOneLine(item)) return [key, el('div', showValue(world, item, depth + 1))];
    const size = counted(item.items.length, item.type === 'list' ? 'item' : 'field');
    const details = el('details', el('summary', key, ' ', chip(size)));
    const build = () => details.children.length === 1 && details.append(showMembers(world, item, depth + 1));
    details.addEventListener('toggle', build);
    details.open = depth < 2 && value.items.length <= 16 && item.items.length <= 16;
    if (details.open) build();
    return details;
  });
}

function showValue(world, value, depth = 0) {
  if (value.type === 'string') return showString(value.text);
  if (!value.items) return el(value.type === 'number' ? 'span.number' : 'span.word', value.text);
  if (wrapperOf(value)) return showWrapped(world, value);
  if (keyOfLink(value) !== undefined) return showLink(world, keyOfLink(value));
  if (isNested(value) && !(depth > 0 && fitsOneLine(value))) return showMembers(world, value, depth);
  const items = value.items.map((item, i) => [
    i > 0 && ', ', item.key !== undefined && el('span.key', userKey(item.key), ': '), showValue(world, item),
  ]);
  return value.type === 'list' ? el('span', '[', items, ']') : el('span', '{', items, '}');
}

function showPairs(world, pool, list) {
  return paged(el('div.members.pairs'), list.items.length, (i) => {
    const [target, value] = list.items[i].items;
    return [el('span', `(${pool.relation}, `, showValue(world, target), ')'), el('div', value && showValue(world, value, 1))];
  });
}

function componentCard(world, {pool, source}) {
  const heading = [
    link(world.place('schemas', {pool: world.pools.indexOf(pool)}), pool.key),
    pool.kind === 'hand-written' && chip(pool.kind),
    pool.role === 'key' && chip('key'),
    pool.referencesUnknown && chip('references not recorded'),
  ];
  const value = parseValue(source);
  if (pool.relation && value.type === 'list') return card([heading, chip('relation')], showPairs(world, pool, value));
  return card(heading, source !== '{}' && showValue(world, value));
}
