// The first view: what the file is, and where its bytes go.

const colours = 8;
const sumOf = (items, key) => items.reduce((sum, item) => sum + item[key], 0);

// They add up to the file's size. Those with the largest share, stored or decoded, come first and get the colours.
function partsOfFile() {
  const parts = save.parts.map(([kind, name, world, rows, stored, decoded]) => ({
    kind, name, world: worlds[world], rows, stored, decoded,
  }));
  const rest = save.bytes - sumOf(parts, 'stored');
  parts.push({kind: 'table', name: 'Header, manifest, schemas, index', rows: null, stored: rest, decoded: rest});
  const decoded = sumOf(parts, 'decoded');
  const share = (part) => Math.max(part.stored / save.bytes, part.decoded / decoded);
  return parts.sort((a, b) => share(b) - share(a)).map((part, i) => ({...part, colour: Math.min(i, colours)}));
}

function stackedBar(parts, key, label) {
  const others = {name: `${grouped(parts.length - colours)} others`, [key]: sumOf(parts.slice(colours), key)};
  const segments = [...parts.slice(0, colours), others].map((part, i) => {
    const segment = withAttributes(el(`div.c${i}`), {title: `${visible(part.name)}: ${byteSize(part[key])}`});
    segment.style.flexGrow = part[key];
    return segment;
  });
  const caption = `${label}, ${byteSize(sumOf(parts, key))}`;
  return [el('div.dim', caption), withAttributes(el('div.stack', segments), {role: 'img', 'aria-label': caption})];
}

function partName({kind, name, world}) {
  const pool = world?.pools.findIndex((one) => one.key === name && one.resource === (kind === 'resource'));
  return [
    kind !== 'table' && pool >= 0 ? link(world.place('schemas', {pool}), name) : name,
    (kind === 'resource' || kind === 'attachment') && [' ', chip(kind)],
    world && worlds.length > 1 && [' ', chip(world.label)],
  ];
}

function byteChart() {
  const parts = partsOfFile();
  const largest = parts.reduce((most, part) => Math.max(most, part.stored, part.decoded), 1);
  const bar = (spec, bytes) => {
    const element = el(spec);
    element.style.width = `${(100 * bytes) / largest}%`;
    return element;
  };
  const figures = ({rows, stored, decoded}) => [
    el('td.figure.wide', rows !== null && grouped(rows)),
    el('td.figure.stored', grouped(stored)),
    el('td.figure', `${((100 * stored) / save.bytes).toFixed(1)}%`),
    el('td.figure', grouped(decoded)),
  ];
  const row = (part) => el('tr', el('td', el(`span.swatch.c${part.colour}`), partName(part)),
    el('td.bars', bar('div', part.stored), bar('div.decoded', part.decoded)), figures(part));
  const total = (items) => ({rows: null, stored: sumOf(items, 'stored'), decoded: sumOf(items, 'decoded')});

  // The small parts share a row until they are asked for, so that the column always adds up.
  const body = el('tbody');
  let sorted = parts;
  const show = (count) => {
    const rest = sorted.slice(count);
    const more = el('button', counted(rest.length, 'more part'));
    more.addEventListener('click', () => {
      show(count + 500);
      focusOn(body.children[count]);
    });
    fill(body, sorted.slice(0, count).map(row),
      rest.length > 0 && el('tr', el('td', more), el('td.bars'), figures(total(rest))));
  };
  const sortBy = (key, cell) => {
    const order = key === 'name' ? (a, b) => a.name.localeCompare(b.name) : (a, b) => b[key] - a[key];
    const [usual, opposite] = key === 'name' ? ['ascending', 'descending'] : ['descending', 'ascending'];
    const reversed = cell?.ariaSort === usual;
    if (key) sorted = [...parts].sort(reversed ? (a, b) => order(b, a) : order);
    for (const other of head.children) other.ariaSort = null;
    if (key) cell.ariaSort = reversed ? opposite : usual;
    show(parts.length <= 20 ? 20 : 15);
  };
  const heading = (spec, name, key) => {
    const cell = el(spec, el('button', name));
    cell.firstChild.addEventListener('click', () => sortBy(key, cell));
    return cell;
  };
  const head = el('tr', heading('th', 'Part', 'name'), el('th.bars', 'Stored over decoded'),
    heading('th.figure.wide', 'Rows', 'rows'), heading('th.figure', 'Stored', 'stored'), el('th.figure', 'Share'),
    heading('th.figure', 'Decoded', 'decoded'));
  sortBy();
  const foot = el('tr', el('td', 'Total bytes'), el('td.bars'), figures(total(parts)));
  return [
    stackedBar(parts, 'stored', 'Stored'), stackedBar(parts, 'decoded', 'Decoded'),
    withAttributes(el('table', el('thead', head), body, el('tfoot', foot)), {id: 'chart'}),
  ];
}

function listing(title, heads, rows) {
  if (rows.length === 0) return null;
  const body = paged(el('tbody'), rows.length, (i) => el('tr', rows[i].map((cell) => el('td', cell))));
  return [el('h2', title), el('table.plain', el('thead', el('tr', heads.map((head) => el('th', head)))), body)];
}

function overview() {
  const facts = [
    ['Size', byteSize(save.bytes)], ['Entities', grouped(sumOf(worlds, 'total'))],
    ['Pools', grouped(worlds.reduce((sum, world) => sum + world.pools.length, 0))],
    ['Codec', save.codec], ['Format', save.format],
  ];
  return [
    el('dl.facts', facts.map(([name, value]) => el('div', el('dt', name), el('dd', value)))),
    el('p.dim.line', 'Content id', el('code', save.contentId)),
    el('h2', 'Where the bytes go'), byteChart(),
    listing('Worlds', ['Name', 'Entities', 'Free slots', 'Pools'], worlds.map((world) => [
      link(world.place('entities'), world.label), ...[world.total, world.free, world.pools.length].map(grouped),
    ])),
    listing('Metadata', ['Key', 'Value'], save.metadata),
    listing('Plugins', ['Id', 'Version'], save.plugins),
    listing('Migrations applied', ['Id', 'Order', 'Owner', 'World'], worlds.flatMap((world) =>
      world.migrations.map(([order, id, owner]) => [id, order, owner || 'the game', world.label]))),
    listing('Attachments', ['Name', 'Bytes'], save.attachments.map(([name, size]) => [name, grouped(size)])),
  ];
}
