// Building elements. Text from a save only ever becomes text nodes, and never markup.

const byId = (id) => document.getElementById(id);

// `spec` is a tag and its classes, as in "span.chip.bad". Children may be nested lists; false and null are skipped.
function el(spec, ...children) {
  const [tag, ...classes] = spec.split('.');
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(' ');
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// A place is what the URL's fragment holds: a view, a world, and an entity, a pool or a query.
function fragmentOf(place) {
  const given = Object.entries(place).filter(([, value]) => value !== undefined && value !== '');
  return '#' + new URLSearchParams(given);
}

const link = (place, ...children) => withAttributes(el('a', children), {href: fragmentOf(place)});
const chip = (text) => el('span.chip', text);
const grouped = new Intl.NumberFormat('en-US').format;
const counted = (count, one, many = one + 's') => `${grouped(count)} ${count === 1 ? one : many}`;

function byteSize(bytes) {
  const unit = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return unit === 0 ? `${bytes} B` : `${(bytes / 1000 ** unit).toFixed(1)} ${' kMGT'[unit]}B`;
}

// Appends `render(i)` for each i below `count`, a page at a time, so that no list is too long to show.
function paged(parent, count, render, page = 100) {
  let shown = 0;
  const more = el('button');
  const extend = () => {
    const batch = [];
    for (const end = Math.min(count, shown + page); shown < end; ++shown) batch.push(render(shown));
    more.before(...batch.flat());
    more.textContent = `Show more (${grouped(count - shown)} left)`;
    if (shown === count) more.remove();
    page = Math.min(page * 2, 5000);
  };
  more.addEventListener('click', extend);
  parent.append(more);
  extend();
  return parent;
}

const card = (heading, body) => el('section.card', el('h3.line', heading), body && el('div', body));
